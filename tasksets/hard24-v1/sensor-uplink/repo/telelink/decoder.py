"""Turns frames back into samples, exactly as the shore receivers do."""

from .errors import BadFrame
from .frame import Frame
from .schema import Sample
from .stream import Baseline
from .varint import Reader


class Decoder:
    """The receiving end of one stream.

    `gaps` counts breaks in the sequence numbers, and `discarded` the frames that were thrown away
    while waiting for a key frame.
    """

    def __init__(self, schema):
        self.schema = schema
        self.gaps = 0
        self.discarded = 0
        self._expected = None
        self._baseline = None

    def decode(self, data):
        """The samples in a frame; none if the stream is out of step."""
        frame = Frame.unpack(data)
        if self._expected not in (None, frame.sequence):
            self.gaps += 1
            self._baseline = None
        self._expected = (frame.sequence + 1) % 256
        baseline = Baseline() if frame.key else self._baseline
        if baseline is None:
            self.discarded += 1
            return []
        self._baseline = None
        reader = Reader(frame.payload)
        samples = [self._decode_sample(reader, baseline) for _ in range(frame.count)]
        if not reader.exhausted:
            raise BadFrame("bytes left over after the last sample")
        self._baseline = baseline
        return samples

    def _decode_sample(self, reader, baseline):
        baseline.time += reader.unsigned()
        readings = {}
        for channel in self.schema.select(reader.unsigned()):
            readings[channel.name] = channel.to_value(baseline.change_by(channel.name, reader.signed()))
        return Sample(baseline.time, readings)
