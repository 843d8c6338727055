"""Plain transcripts, for the search index and for reading."""

PARAGRAPH_PAUSE = 2000


def write(cues):
    """Running text, with a new paragraph after each pause of two seconds or more."""
    paragraphs = []
    previous = None
    for cue in cues:
        if previous is None or cue.start - previous.end >= PARAGRAPH_PAUSE:
            paragraphs.append([])
        paragraphs[-1] += filter(None, cue.plain.split("\n"))
        previous = cue
    return "\n".join(" ".join(lines) + "\n" for lines in paragraphs if lines)
