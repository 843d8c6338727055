"""Content hashes, recomputed only for files whose stamp has moved."""

import hashlib


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:20]


class Fingerprints:
    def __init__(self, files, table):
        self.files = files
        self.table = table

    def of(self, path):
        """The hash of the file's content, or None if there is no such file."""
        stamp = self.files.stamp(path)
        if stamp is None:
            self.table.pop(path, None)
            return None
        entry = self.table.get(path)
        if entry is None or entry["stamp"] != stamp:
            entry = self.table[path] = {"stamp": stamp, "digest": digest(self.files.read(path))}
        return entry["digest"]

    def written(self, path, text):
        """Note a file that was just written, to save reading it back."""
        self.table[path] = {"stamp": self.files.stamp(path), "digest": digest(text)}
