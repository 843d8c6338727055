"""What a station measures, and how readings map to whole counts."""

from dataclasses import dataclass

from .errors import BadSample


@dataclass(frozen=True)
class Channel:
    """One instrument. `step` is the size of a count; the limits are inclusive."""

    name: str
    step: float
    low: float
    high: float

    def to_counts(self, value):
        return round(value / self.step)

    def to_value(self, counts):
        return round(counts * self.step, 6)


@dataclass(frozen=True)
class Sample:
    """Readings by channel name, taken at `time` (seconds). Any channel may be absent."""

    time: int
    readings: dict


class Schema:
    """The ordered channels that both ends of a link agree on."""

    def __init__(self, channels):
        self.channels = tuple(channels)
        self._positions = {channel.name: n for n, channel in enumerate(self.channels)}
        if len(self._positions) != len(self.channels):
            raise ValueError("channel names must be unique")

    def mask(self, sample):
        """The bit mask of the channels that `sample` has readings for."""
        mask = 0
        for name in sample.readings:
            if name not in self._positions:
                raise BadSample(sample, f"unknown channel {name!r}")
            mask |= 1 << self._positions[name]
        return mask

    def select(self, mask):
        """The channels named by a bit mask, in schema order."""
        return [channel for n, channel in enumerate(self.channels) if mask >> n & 1]

    def counts(self, sample):
        """Yield (channel name, counts) for each reading, in schema order."""
        for channel in self.select(self.mask(sample)):
            value = sample.readings[channel.name]
            if not channel.low <= value <= channel.high:
                raise BadSample(sample, f"{channel.name} is out of range: {value}")
            yield channel.name, channel.to_counts(value)
