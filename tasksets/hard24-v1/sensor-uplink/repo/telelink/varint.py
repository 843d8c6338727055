"""Variable-length integers: seven bits a byte, least significant group first."""

from .errors import BadFrame


def unsigned(number):
    """Encode a number that is zero or more."""
    if number < 0:
        raise ValueError("an unsigned varint cannot be negative")
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
    return bytes(out)


def signed(number):
    """Encode any number, in the zigzag order 0, -1, 1, -2, 2."""
    return unsigned(number * 2 if number >= 0 else -number * 2 - 1)


class Reader:
    """Reads varints one after another from a payload."""

    def __init__(self, data):
        self._data = data
        self._position = 0

    @property
    def exhausted(self):
        return self._position == len(self._data)

    def unsigned(self):
        number = shift = 0
        while not self.exhausted:
            byte = self._data[self._position]
            self._position += 1
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
            shift += 7
        raise BadFrame("the payload ends inside a number")

    def signed(self):
        half, odd = divmod(self.unsigned(), 2)
        return -half - 1 if odd else half
