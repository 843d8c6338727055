"""Reading and writing by the name of a format."""

from . import srt, transcript, vtt

_READERS = {"srt": srt.read, "vtt": vtt.read}
_WRITERS = {"srt": srt.write, "vtt": vtt.write, "txt": transcript.write}


def loads(text, format):
    """The track in a file's text. Raises FormatError."""
    if format not in _READERS:
        raise ValueError(f"cannot read {format!r}")
    return _READERS[format](text)


def dumps(track, format):
    """The text of a file, with the cues in order of their start."""
    if format not in _WRITERS:
        raise ValueError(f"cannot write {format!r}")
    return _WRITERS[format](sorted(track, key=lambda cue: cue.start))


def convert(text, source, target):
    return dumps(loads(text, source), target)
