"""A result as Markdown for a pull request."""

import re
from collections.abc import Iterable, Iterator

from harness.console import plain
from runner.report import tables, words
from runner.results.result import Result

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE)
# GitHub finds mentions and issue numbers after it has undone the escapes, so only a gap stops it.
_MENTION = re.compile(r"(?<!\w)@|@(?!\d+\b(?!\.\w))|#(?=\d)")  # NAME@2 is neither


def markdown(result: Result) -> Iterator[str]:
    """It holds no transcript, so it stays short whatever the size of the run."""
    yield f"### {escape(words.answer(result))}\n\n{escape(words.evidence(result))}\n\n"
    for name, found in (("Decision", result.decision), ("Corrected decision", result.corrected_decision)):
        if found:
            yield f"**{name}:** {escape(words.decision(found))}\n\n"
    yield from map(_table, [tables.arms(result), tables.comparisons(result.comparisons)])
    plan = result.prereg and result.prereg.plan
    yield _list(
        [
            words.standing(result),
            *([f"Hypothesis: {plan.hypothesis}", f"Prediction: {plan.prediction}"] if plan else []),
            *words.marks(result),
            *(f"Warning: {warning}" for warning in result.warnings),
            *words.voids(result),
            *words.amendments(result),
            *map(words.correction, result.corrections),
            *map(words.note, result.notes),
        ]
    )
    yield "<details><summary>Details</summary>\n\n"
    for table in tables.details(result):
        yield f"**{table.title}.** {escape(table.note)}\n\n{_table(table)}"
    yield _list(f"{name}: {fact}" for name, fact in tables.provenance(result).items())
    yield "</details>\n"


def escape(text: object) -> str:
    """One line that renders as the text itself: no markup, link or mention."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(plain(text).split()))
    return _MENTION.sub(r"\g<0>&#8203;", line)


def _list(items: Iterable[str]) -> str:
    return "".join(f"- {escape(item)}\n" for item in items) + "\n"


def _table(table: tables.Table) -> str:
    if not table.rows:
        return ""
    lines = ["| " + " | ".join(map(escape, row)) + " |\n" for row in (table.headings, *table.rows)]
    return "".join([lines[0], "|---" * len(table.headings) + "|\n", *lines[1:], "\n"])
