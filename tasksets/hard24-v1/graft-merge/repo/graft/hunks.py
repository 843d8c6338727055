"""Changes, bundled with the lines around them."""

from dataclasses import dataclass

from .diff import changes

KEEP, REMOVE, ADD = " ", "-", "+"
_OPPOSITE = {KEEP: KEEP, REMOVE: ADD, ADD: REMOVE}


@dataclass(frozen=True)
class Hunk:
    """`body` holds (mark, line) pairs. The starts are list indexes."""

    old_start: int
    new_start: int
    body: tuple

    @property
    def old_lines(self):
        return [line for mark, line in self.body if mark != ADD]

    @property
    def new_lines(self):
        return [line for mark, line in self.body if mark != REMOVE]

    def reversed(self):
        """The hunk that undoes this one."""
        body = tuple((_OPPOSITE[mark], line) for mark, line in self.body)
        return Hunk(self.new_start, self.old_start, body)


def hunks(old, new, context):
    """The hunks that turn `old` into `new`. Changes whose context would meet share a hunk."""
    runs = []
    for change in changes(old, new):
        if runs and change.old_start - runs[-1][-1].old_end <= 2 * context:
            runs[-1].append(change)
        else:
            runs.append([change])
    return [_hunk(old, new, run, context) for run in runs]


def _hunk(old, new, run, context):
    lead = min(context, run[0].old_start)
    position = run[0].old_start - lead
    body = []
    for change in run:
        body += [(KEEP, line) for line in old[position : change.old_start]]
        body += [(REMOVE, line) for line in old[change.old_start : change.old_end]]
        body += [(ADD, line) for line in new[change.new_start : change.new_end]]
        position = change.old_end
    body += [(KEEP, line) for line in old[position : position + context]]
    return Hunk(run[0].old_start - lead, run[0].new_start - lead, tuple(body))
