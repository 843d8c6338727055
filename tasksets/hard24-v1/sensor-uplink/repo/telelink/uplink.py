"""Queues samples and hands them to the radio in frames that fit."""

from .errors import BadSample, FrameTooLarge


class Uplink:
    """`transmit` is called with each frame. `rejected` collects the samples that cannot be sent."""

    def __init__(self, encoder, transmit):
        self.encoder = encoder
        self.rejected = []
        self._transmit = transmit
        self._queue = []

    def __len__(self):
        return len(self._queue)

    def add(self, sample):
        """Queue a sample for the next flush."""
        self._queue.append(sample)

    def flush(self):
        """Send everything that is queued, and return the number of frames that took."""
        batch, self._queue = self._queue, []
        return self._send(batch)

    def _send(self, batch):
        if not batch:
            return 0
        try:
            frame = self.encoder.encode(batch)
        except BadSample as error:
            self.rejected.append(error.sample)
            return self._send([sample for sample in batch if sample is not error.sample])
        except FrameTooLarge:
            if len(batch) == 1:
                self.rejected.append(batch[0])
                return 0
            middle = len(batch) // 2
            return self._send(batch[:middle]) + self._send(batch[middle:])
        self._transmit(frame)
        return 1
