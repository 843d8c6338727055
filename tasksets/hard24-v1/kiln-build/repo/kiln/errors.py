"""What kiln raises."""


class ManifestError(ValueError):
    """The manifest cannot be understood."""


class BuildError(RuntimeError):
    """A target cannot be built."""
