"""Names that the host and the guest agree on."""

REPO = "/repo"
RUNTIME = "/runtime"
GUEST = "/guest"
NOBODY = 65534
WARM_ADDRESS = "\0warm"
MAX_REPORT_BYTES = 32 << 20
