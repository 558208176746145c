"""What a program's output says of itself, whatever command made it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import Factory, define

from jev_server.evidence.runners.lines import COUNTED_AS, LINES, Line
from jev_server.model.checks import CheckKind, Summary
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern

HEAD, TAIL = 64_000, 192_000
LONGEST_LINE = 400
MOST_NAMES = 200

ESCAPES = Pattern(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,400}(?:\x07|\x1b\\)|\(B)", 0)
NUMBER_FIRST = Pattern(r"(?<!\d)(?P<number>\d{1,9}) (?P<word>[a-z]+)")
WORD_FIRST = Pattern(r"(?P<word>(?:(?:un)?expected )?\b[a-z]+)[=:] *(?P<number>\d{1,9})")
TRACEBACK = Pattern(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)*(?P<line>\S.*)?", re.MULTILINE)
THROWN = Pattern(r"^(?P<line>(?:Uncaught )?\w{0,40}Error\b.{0,400})\n(?:.{0,400}\n){0,8}? {4}at ", re.MULTILINE)

BY_MARK: defaultdict[str, list[Line]] = defaultdict(list)
for _line in LINES:
    BY_MARK[_line.mark].append(_line)


@define
class Closing:
    """One runner's closing lines."""

    kind: CheckKind
    said: str
    counts: Counter[str] = Factory(Counter)

    @property
    def passed(self) -> int:
        counts = self.counts
        return (
            counts["passed"] if "passed" in counts else max(counts["total"] - counts["failed"] - counts["skipped"], 0)
        )

    @property
    def outcome(self) -> str:
        if self.counts["failed"] or self.said == "failed":
            return "failed"
        if self.counts or self.said == "counts":
            return "passed" if self.passed else "empty"
        return self.said


def read_summary(output: str) -> Summary:
    text = _readable(output)
    closings: list[Closing] = []
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    ran: Counter[str] | None = None
    for _, row, match in sorted(_matches(text), key=lambda hit: hit[0]):
        if row.meaning == "ran":
            ran = _counts(match)
        elif row.meaning == "more":
            if closings:
                closings[-1].counts.update(_counts(match))
        elif row.meaning in ("counts", "passed", "failed", "empty"):
            if match[0] == "OK" and ran is None:  # Any script may print that.
                continue
            counts = _counts(match)
            counts.update(ran)
            closings.append(Closing(row.kind, row.meaning, counts))
            ran = None
        else:
            found[row.meaning][match.groupdict().get("name") or match.string] = None
    return _summary(closings, found, _crash(text) or next(iter(found["error"]), None))


def _readable(output: str) -> str:
    if len(output) > HEAD + TAIL:
        output = output[:HEAD].rpartition("\n")[0] + "\n" + output[-TAIL:].partition("\n")[2]
    if "\x1b" in output:
        output = ESCAPES.sub("", output)
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return f"\n{output}\n"


def _matches(text: str) -> Iterator[tuple[int, Line, re.Match[str]]]:
    for mark in [mark for mark in BY_MARK if mark in text]:
        at = text.find(mark)
        while at >= 0:
            start, end = text.rfind("\n", 0, at + 1) + 1, text.find("\n", at + 1)
            line = text[start : min(end, start + LONGEST_LINE)].strip()
            for row in BY_MARK[mark]:
                if match := row.pattern.match(line):
                    yield start, row, match
            at = text.find(mark, end)


def _counts(match: re.Match[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for group, value in match.groupdict().items():
        if value and group == "tally":
            for part in (NUMBER_FIRST if value[0].isdigit() else WORD_FIRST).finditer(value):
                if word := COUNTED_AS.get(part["word"].lower()):
                    counts[word] += int(part["number"])
        elif value:
            counts[group] += int(value[:9])
    return counts


def _crash(text: str) -> str | None:
    """The last uncaught exception, which is the one that ended the program."""
    if "Traceback (most" in text and (tracebacks := list(TRACEBACK.finditer(text))):
        return tracebacks[-1]["line"] or "Traceback (most recent call last)"
    if "\n    at " in text and (thrown := THROWN.search(text)):
        return thrown["line"]
    return None


def _summary(closings: list[Closing], found: dict[str, dict[str, None]], error: str | None) -> Summary:
    tests = [closing for closing in closings if closing.kind == "test"]
    started = bool(tests or found["started"] or found["failing"] or found["passing"])
    # A build that succeeded says nothing of the tests that began after it.
    deciding = tests or [closing for closing in closings if closing.outcome == "failed" or not started]
    outcomes = {closing.outcome: closing.kind for closing in deciding}
    outcome = next((name for name in ("failed", "passed", "empty") if name in outcomes), None)
    passed = failed = skipped = None
    if counted := [closing for closing in tests if closing.counts]:
        passed = sum(closing.passed for closing in counted)
        failed = sum(closing.counts["failed"] for closing in counted)
        skipped = sum(closing.counts["skipped"] for closing in counted)
    elif tests and found["passing"]:
        passed, failed, skipped = (len(found[name]) for name in ("passing", "failing", "skipping"))
    missing = next(iter(found["missing"]), None)
    return Summary(
        outcome,  # type: ignore[arg-type]
        passed,
        failed,
        skipped,
        tuple(found["failing"])[:MOST_NAMES],
        tuple(found["skipping"])[:MOST_NAMES],
        started,
        clip(error, 200) if error else None,
        missing,
        outcomes[outcome] if outcome else None,
    )
