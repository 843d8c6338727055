"""The house rules for readable subtitles."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`cue` counts from 1. `rule` is "width", "lines", "speed" or "overlap"."""

    cue: int
    rule: str


def check(track, width=42, lines=2, speed=20):
    """Find cues that break a limit. `speed` is in characters a second; line breaks are free."""
    findings = []
    previous_end = 0
    for number, cue in enumerate(track, start=1):
        rows = cue.plain.split("\n")
        broken = {
            "width": max(map(len, rows)) > width,
            "lines": len(rows) > lines,
            "speed": sum(map(len, rows)) * 1000 > speed * cue.duration,
            "overlap": cue.start < previous_end,
        }
        findings += [Finding(number, rule) for rule, found in broken.items() if found]
        previous_end = max(previous_end, cue.end)
    return findings
