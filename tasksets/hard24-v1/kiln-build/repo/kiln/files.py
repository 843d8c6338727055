"""Where sources and outputs live. Paths are relative and use forward slashes."""

from pathlib import Path


class MemoryFiles:
    """A project held in memory, as the preview server uses. `reads` lists the paths opened."""

    def __init__(self, contents=None):
        self._entries = {}
        self._writes = 0
        self.reads = []
        for path, text in (contents or {}).items():
            self.write(path, text)

    def stamp(self, path):
        """A string that changes when the file is written; None if there is no file."""
        if path not in self._entries:
            return None
        serial, text = self._entries[path]
        return f"{serial}:{len(text)}"

    def read(self, path):
        if path not in self._entries:
            raise FileNotFoundError(path)
        self.reads.append(path)
        return self._entries[path][1]

    def write(self, path, text):
        self._writes += 1
        self._entries[path] = (self._writes, text)

    def remove(self, path):
        del self._entries[path]


class DiskFiles:
    """A project in a folder."""

    def __init__(self, root):
        self.root = Path(root)

    def stamp(self, path):
        file = self.root / path
        if not file.is_file():
            return None
        info = file.stat()
        # Whole seconds missed quick edits that kept the size.
        return f"{info.st_mtime_ns}:{info.st_size}"

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def remove(self, path):
        (self.root / path).unlink()
