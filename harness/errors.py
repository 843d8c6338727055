"""The exception tree. A message names the subject, the cause and the next step."""


class FixsealError(Exception):
    """An expected failure. Commands print it without a traceback and exit with `status`."""

    status = 2


class InputError(FixsealError):
    """A file, flag or request that cannot be used."""


class NewerFormatError(FixsealError):
    """A run, vault or lock that a later fixseal wrote."""


class CheckError(FixsealError):
    """A check said no."""

    status = 1


class MismatchError(FixsealError):
    """A preregistration or a digest does not match."""

    status = 4


class InfrastructureError(FixsealError):
    """Something around the agent failed, so its cell is void.

    `fatal` says that every further cell would fail the same way, so none should start.
    """

    def __init__(self, message: str, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


class SandboxError(InfrastructureError):
    """A sandbox could not be started."""


class ProviderError(InfrastructureError):
    """A model's server gave no usable reply."""


class VaultError(InfrastructureError):
    """The vault could not be reached."""
