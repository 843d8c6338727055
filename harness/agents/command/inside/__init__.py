"""What runs beside an arm's program, in its confinement. Standard library only."""

FOLDER = "/run/agent"
HOME = f"{FOLDER}/home"
STATE_SOURCE = f"{FOLDER}/state"
REPORT = f"{FOLDER}/report.json"
SYSTEM = f"{FOLDER}/system.md"

PROVIDER_FAILED = 75
MAX_REPORT_BYTES = 8 << 20
MAX_OUTPUT_BYTES = 256 << 10
MAX_PROCESSES = 1024
MAX_DISK = 1 << 30
