"""Errors raised by the codec."""


class TelelinkError(Exception):
    """Base class of this package's errors."""


class BadFrame(TelelinkError):
    """The bytes received are not a well-formed frame."""


class FrameTooLarge(TelelinkError):
    """The samples do not fit in one frame."""


class BadSample(TelelinkError):
    """A sample cannot be represented. `sample` is the one at fault."""

    def __init__(self, sample, reason):
        super().__init__(f"sample at {sample.time}: {reason}")
        self.sample = sample
