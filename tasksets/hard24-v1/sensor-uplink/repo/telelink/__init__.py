"""Delta-coded telemetry frames for narrow radio links."""

from .decoder import Decoder
from .encoder import Encoder
from .errors import BadFrame, BadSample, FrameTooLarge, TelelinkError
from .schema import Channel, Sample, Schema
from .uplink import Uplink

__all__ = [
    "BadFrame",
    "BadSample",
    "Channel",
    "Decoder",
    "Encoder",
    "FrameTooLarge",
    "Sample",
    "Schema",
    "TelelinkError",
    "Uplink",
]
