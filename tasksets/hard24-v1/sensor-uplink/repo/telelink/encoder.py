"""Turns batches of samples into frames."""

from dataclasses import replace

from . import varint
from .errors import BadSample, TelelinkError
from .frame import Frame
from .stream import Baseline, Cadence


class Encoder:
    """The sending end of one stream. Every frame that it returns must be sent, in order."""

    def __init__(self, schema, max_frame=51):
        self.schema = schema
        self.max_frame = max_frame
        self._cadence = Cadence()
        self._baseline = Baseline()
        self._latest = 0

    def request_keyframe(self):
        """Make the next frame a key frame, for a receiver that has just come on the air."""
        self._cadence.requested = True

    def encode(self, samples):
        """Return one frame that holds all of `samples`.

        Raises FrameTooLarge or BadSample if there is no such frame, and ValueError for an empty
        batch. Times may repeat but never go back, within a batch or from one frame to the next.
        """
        if not samples:
            raise ValueError("a frame needs at least one sample")
        sequence, key = self._cadence.next()
        baseline = Baseline() if key else replace(self._baseline)
        try:
            payload = b"".join(self._encode_sample(sample, baseline) for sample in self._in_order(samples))
            data = Frame(key, sequence, len(samples), payload).pack(self.max_frame)
        except TelelinkError:
            # Receivers take a skipped number for a lost frame.
            self._cadence.sequence = sequence
            raise
        self._baseline = baseline
        self._latest = baseline.time
        return data

    def _in_order(self, samples):
        latest = self._latest
        for sample in samples:
            if sample.time < latest:
                raise BadSample(sample, "time went backwards")
            latest = sample.time
            yield sample

    def _encode_sample(self, sample, baseline):
        parts = [varint.unsigned(baseline.step_to(sample.time)), varint.unsigned(self.schema.mask(sample))]
        for name, counts in self.schema.counts(sample):
            parts.append(varint.signed(baseline.change_to(name, counts)))
        return b"".join(parts)
