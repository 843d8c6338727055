import binascii

import pytest

from telelink import BadSample, Channel, Decoder, Encoder, FrameTooLarge, Sample, Schema, Uplink

SCHEMA = Schema([Channel("water", 0.01, -5, 45), Channel("wind", 0.1, 0, 90)])
FIRST = Sample(100, {"water": 12.0, "wind": 4.0})


def ramp(count):
    return [Sample(101 + n, {"water": 13.0 + n % 30, "wind": 5.0 + n % 7}) for n in range(count)]


def plain(samples):
    return [(s.time, dict(s.readings)) for s in samples]


def received(air):
    decoder = Decoder(SCHEMA)
    return plain(s for frame in air for s in decoder.decode(frame))


def started(max_frame=32):
    air = []
    link = Uplink(Encoder(SCHEMA, max_frame=max_frame), air.append)
    send(link, [FIRST])
    return link, air


def send(link, samples):
    for sample in samples:
        link.add(sample)
    return link.flush()


def sealed(*body):
    return bytes(body) + binascii.crc_hqx(bytes(body), 0xFFFF).to_bytes(2, "big")


@pytest.mark.parametrize("count", [12, 25, 90])
def test_backlog_arrives_as_measured(count):
    link, air = started()
    send(link, ramp(count))
    assert received(air) == plain([FIRST, *ramp(count)])


def test_more_samples_than_a_frame_can_count():
    link, air = started(max_frame=5000)
    assert send(link, ramp(300)) == 2
    assert received(air) == plain([FIRST, *ramp(300)])


BAD = [
    Sample(102, {"water": 30.0, "wind": -1.0}),
    Sample(102, {"water": 30.0, "salt": 1.0}),
    Sample(50, {"water": 30.0}),
]


@pytest.mark.parametrize("bad", BAD)
def test_neighbours_of_a_rejected_sample(bad):
    link, air = started()
    good = [Sample(101, {"water": 14.0}), Sample(103, {"water": 15.0, "wind": 6.0})]
    assert send(link, [good[0], bad, good[1]]) == 1
    assert plain(link.rejected) == plain([bad])
    assert received(air) == plain([FIRST, *good])


@pytest.mark.parametrize("batch, error", [(ramp(20), FrameTooLarge), (BAD[:1], BadSample), ([], ValueError)])
@pytest.mark.parametrize("requested", [False, True])
def test_encoder_used_directly_carries_on_after_an_error(batch, error, requested):
    streams = []
    for fails in (True, False):
        encoder = Encoder(SCHEMA, max_frame=32)
        air = [encoder.encode([FIRST])]
        if requested:
            encoder.request_keyframe()
        if fails:
            with pytest.raises(error):
                encoder.encode(batch)
        streams.append(air + [encoder.encode([sample]) for sample in ramp(3)])
    assert streams[0] == streams[1]
    assert received(streams[0]) == plain([FIRST, *ramp(3)])


@pytest.mark.parametrize("extra", [[], BAD[2:]])
def test_new_receiver_joins_during_a_backlog(extra):
    link, air = started()
    link.encoder.request_keyframe()
    send(link, extra + ramp(12))
    assert [frame[1] for frame in air[1:]] == [1] + [0] * (len(air) - 2)
    assert received(air[1:]) == plain(ramp(12))


@pytest.mark.constraint
def test_bytes_on_the_air():
    encoder = Encoder(SCHEMA)
    assert encoder.encode([FIRST]) == sealed(0xB7, 1, 0, 1, 100, 3, 0xE0, 0x12, 80)
    batch = [Sample(101, {"wind": 3.9}), Sample(101, {"water": 12.02})]
    assert encoder.encode(batch) == sealed(0xB7, 0, 1, 2, 1, 2, 1, 0, 1, 4)
    encoder.request_keyframe()
    assert encoder.encode([Sample(102, {"wind": 1.0})]) == sealed(0xB7, 1, 2, 1, 102, 2, 20)
    assert encoder.encode([Sample(103, {"water": 0.05})]) == sealed(0xB7, 0, 3, 1, 1, 1, 10)


@pytest.mark.constraint
def test_key_frames_stay_on_schedule_through_splits_and_rejections():
    link, air = started()
    send(link, [BAD[0], *ramp(90)])
    assert [(frame[1], frame[2]) for frame in air] == [(int(n % 8 == 0), n) for n in range(len(air))]
    assert max(map(len, air)) <= 32


@pytest.mark.constraint
def test_sequence_numbers_wrap():
    encoder = Encoder(SCHEMA)
    air = [encoder.encode([sample]) for sample in ramp(260)]
    assert [(frame[1], frame[2]) for frame in air] == [(int(n % 8 == 0), n % 256) for n in range(260)]
    assert received(air) == plain(ramp(260))


@pytest.mark.constraint
@pytest.mark.parametrize("requested", [False, True])
def test_time_never_goes_back(requested):
    encoder = Encoder(SCHEMA)
    encoder.encode([FIRST])
    if requested:
        encoder.request_keyframe()
    with pytest.raises(BadSample):
        encoder.encode([Sample(99, {"wind": 1.0})])
