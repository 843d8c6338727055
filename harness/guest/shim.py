"""What `pytest` and `python -m pytest` start: hand the command to the guest, and exit as it did.

It runs under `python -I -S` and imports only built-in modules, because its start is all that it costs.
"""

import _socket
import marshal
import posix
import sys


def main() -> None:
    environment = {
        k.decode(errors="surrogateescape"): v.decode(errors="surrogateescape")
        for k, v in posix.environ.items()
    }
    request = marshal.dumps((sys.argv[1:], posix.getcwd(), environment, posix.umask(0o022)))
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    guest = _socket.socket(_socket.AF_UNIX)
    guest.connect("\0warm")
    guest.sendmsg([len(request).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    guest.sendall(request)
    status = int(guest.recv(16) or sys.exit("pytest: cannot start another process"))
    posix._exit(status if status >= 0 else 128 - status)


main()
