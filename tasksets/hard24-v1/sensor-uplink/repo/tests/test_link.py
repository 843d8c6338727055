import pytest

from telelink import BadFrame, Channel, Decoder, Encoder, Sample, Schema, Uplink, varint

SCHEMA = Schema([Channel("water", 0.01, -5, 45), Channel("wind", 0.1, 0, 90)])


@pytest.mark.parametrize("number", [0, 1, -1, 63, 64, -65, 70000])
def test_signed_varints(number):
    assert varint.Reader(varint.signed(number)).signed() == number


def test_round_trip_over_several_frames():
    encoder, decoder = Encoder(SCHEMA), Decoder(SCHEMA)
    for n in range(10):
        batch = [Sample(60 * n, {"water": 10.0 + n}), Sample(60 * n + 30, {"wind": 20.0 - n})]
        assert decoder.decode(encoder.encode(batch)) == batch


def test_damage_is_detected():
    frame = bytearray(Encoder(SCHEMA).encode([Sample(5, {"wind": 3.0})]))
    frame[5] ^= 2
    with pytest.raises(BadFrame):
        Decoder(SCHEMA).decode(bytes(frame))


def test_receiver_waits_for_a_key_frame_after_a_loss():
    encoder, decoder = Encoder(SCHEMA), Decoder(SCHEMA)
    frames = [encoder.encode([Sample(n, {"wind": n})]) for n in range(10)]
    del frames[2]
    assert [s.time for frame in frames for s in decoder.decode(frame)] == [0, 1, 8, 9]
    assert (decoder.gaps, decoder.discarded) == (1, 5)


def test_backlog_leaves_no_gaps():
    air = []
    link, decoder = Uplink(Encoder(SCHEMA, max_frame=32), air.append), Decoder(SCHEMA)
    for n in range(30):
        link.add(Sample(n, {"water": 8.5}))
    assert link.flush() == len(air) > 1
    assert max(map(len, air)) <= 32
    assert [s.time for frame in air for s in decoder.decode(frame)] == list(range(30))
    assert decoder.gaps == 0


def test_reading_out_of_range_is_set_aside():
    link = Uplink(Encoder(SCHEMA), [].append)
    link.add(Sample(1, {"wind": 400}))
    assert link.flush() == 0
    assert link.rejected == [Sample(1, {"wind": 400})]
