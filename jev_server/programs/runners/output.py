"""What a program's output says of itself, whatever command made it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from attrs import define, evolve

from jev_server.model.checks import CheckKind, Summary
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern
from jev_server.programs.runners.closing import closing_failure
from jev_server.programs.runners.lines import COUNTED_AS, LINES, Line, Meaning

HEAD, TAIL = 64_000, 192_000
LONGEST_LINE = 400
MOST_NAMES = 200
MOST_PARTS = 8
MOST_MEASURES = 40
Ending = Literal["passed", "failed", "empty"]
WORST_FIRST = ("failed", "passed", "empty")

Hit = tuple[int, Line, re.Match[str]]

ESCAPES = Pattern(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,400}(?:\x07|\x1b\\)|\(B)", 0)
# What task runners, loggers and containers put before each line: `[lint] `, `web:test: `, `app-1  | `.
PREFIX = Pattern(
    r"(?:\[ ?[\w:./@-]+\] +(?:\[ *\d+%\] )?|[\w@/.-]+[: ](?:test|lint|build)[\w:-]*: +|[\w.-]+-\d+ +\| +)", 0
)
NUMBER_FIRST = Pattern(r"(?<!\d)(?P<number>\d{1,9}) (?P<word>[a-z]+)")
WORD_FIRST = Pattern(r"(?P<word>(?:(?:un)?expected )?\b[a-z]+)[=:] *(?P<number>\d{1,9})")
TRACEBACK = Pattern(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)*(?P<line>\S.*)?", re.MULTILINE)
THROWN = Pattern(r"^(?P<line>(?:Uncaught )?\w{0,40}Error\b.{0,400})\n(?:.{0,400}\n){0,8}? {4}at ", re.MULTILINE)
GO_EVENT = Pattern(r'^\{"Time":.*?(?:"Output":("(?:[^"\\\n]|\\.)*").*)?\}\n', re.MULTILINE)
# PHPUnit lists these tests just as it lists those that failed.
NO_FAILURES = Pattern(r"^There w\w+ \d+ (?:risky|skipped|incomplete) tests?:\n(?:(?!--$|There w|Tests: ).*\n)*", re.M)
# It begins with the digit, which is found many times faster than a place with nothing before it.
MEASURE = Pattern(
    r"([0-9](?<![\w.,].)\d{0,8}+(?:,\d{3}){0,3}(?:\.\d{1,9})?) ?"
    r"(?:[nµμum]?s(?:ecs?|econds?)?|milliseconds?|min(?:utes?)?|fps|[qrt]ps|k?hz|x|×|[a-z]{0,8}/s(?:ec)?)(?![a-z\d])"
)

BY_MARK: defaultdict[str, list[Line]] = defaultdict(list)
for _line in LINES:
    BY_MARK[_line.mark].append(_line)


@define
class Closing:
    """One runner's closing lines."""

    kind: CheckKind
    said: Meaning
    counts: Counter[str]
    mark: str

    @property
    def counted(self) -> bool:
        """`OK (skipped=1)` without the line before it does not tell how many ran."""
        return self.said == "counts" or "total" in self.counts

    @property
    def passed(self) -> int:
        counts = self.counts
        return counts.get("passed", max(counts["total"] - counts["failed"] - counts["skipped"], 0))

    @property
    def outcome(self) -> Ending:
        if self.counts["failed"] or self.said in ("failed", "refused"):
            return "failed"
        return "passed" if (self.passed if self.counted else self.said == "passed") else "empty"


def read_summary(output: str) -> Summary:
    text = readable(output)
    hits = sorted(_matches(text), key=lambda hit: hit[0])
    summary = _summary(hits, _crash(text))
    runs = _runs(hits)
    closed = max((at for at, row, _ in hits if row.meaning in ("counts", "passed", "empty", "more")), default=0)
    failure = closing_failure(text[text.find("\n", closed) :])
    return evolve(
        summary,
        parts=tuple(_summary(run, None) for run in runs) if len(runs) > 1 else (),
        closing_failure=failure and clip(failure, 200),
    )


def read_measures(output: str) -> tuple[float, ...]:
    """The last few numbers that have a unit of time or rate, as they were printed."""
    numbers = (float(found[1].replace(",", "")) for found in MEASURE.finditer(readable(output[-4000:])))
    return tuple(dict.fromkeys(numbers))[-MOST_MEASURES:]


def readable(output: str) -> str:
    if len(output) > HEAD + TAIL:
        output = output[:HEAD].rpartition("\n")[0] + "\n" + output[-TAIL:].partition("\n")[2]
    if "\x1b" in output:
        output = ESCAPES.sub("", output)
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    output = f"\n{output}\n"
    if '\n{"Time":' in output:
        output = GO_EVENT.sub(_printed, output)
    return NO_FAILURES.sub("", output) if "\nThere w" in output else output


def _printed(event: re.Match[str]) -> str:
    try:
        return str(json.loads(event[1] or '""'))
    except ValueError:
        return ""


def _matches(text: str) -> Iterator[Hit]:
    for mark in [mark for mark in BY_MARK if mark in text]:
        at = text.find(mark)
        rows = [(row, text.find(row.after), text.rfind(row.before)) for row in BY_MARK[mark] if row.after in text]
        while rows and at >= 0:
            start, end = text.rfind("\n", 0, at + 1) + 1, text.find("\n", at + 1)
            line = text[start : min(end, start + LONGEST_LINE)].strip()
            if prefix := PREFIX.match(line):
                line = line[prefix.end() :]
            for row, first, limit in rows:
                if first < start < limit and (match := row.pattern.match(line)):
                    yield start, row, match
            at = text.find(mark, end)


def _name(match: re.Match[str]) -> str:
    groups = match.groupdict()
    name: str = groups.get("name") or match.string
    # Python 3.11 began to repeat a test's name after its class.
    return f"{groups['owner'].removesuffix('.' + name)}.{name}" if "owner" in groups else name


def _closings(hits: list[Hit]) -> list[Closing]:
    closings: list[Closing] = []
    ran: Counter[str] | None = None
    for index, (_, row, match) in enumerate(hits):
        if match[0] == "PASS" and not (index and hits[index - 1][1].meaning == "passing"):
            continue  # It is Go's closing line only after one of Go's tests.
        if row.replaces:
            closings = [closing for closing in closings if closing.mark != row.replaces]
        if row.meaning in ("ran", "void"):
            ran = _counts(match) if row.meaning == "ran" else Counter(total=0)
        elif row.meaning == "more" and closings:
            closings[-1].counts.update(_counts(match))
        elif row.meaning == "overruled" and closings:
            closings[-1].said = "failed"
        # Any script may print a bare OK.
        elif row.meaning in ("counts", "passed", "failed", "empty", "refused") and (ran or match[0] != "OK"):
            closings.append(Closing(row.kind, row.meaning, _counts(match), row.mark))
            closings[-1].counts.update(ran)
            ran = None
    return closings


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


def _runs(hits: list[Hit]) -> list[list[Hit]]:
    """The lines of each test run that closes with counts. What follows the last one is left out."""
    runs: list[list[Hit]] = []
    pending: list[Hit] = []
    for hit in hits:
        row = hit[1]
        (runs[-1] if row.meaning == "more" and runs and not pending else pending).append(hit)
        after_ran = row.meaning in ("passed", "failed") and len(pending) > 1 and pending[-2][1].meaning == "ran"
        if row.replaces:
            return []
        if row.kind == "test" and (row.meaning == "counts" or after_ran):
            runs.append(pending)
            pending = []
    return runs if len(runs) <= MOST_PARTS else []


def _by_counts(outcome: Ending | None, counted: list[Closing]) -> Summary:
    if not counted:
        return Summary(outcome)
    failed, skipped = (sum(closing.counts[name] for closing in counted) for name in ("failed", "skipped"))
    return Summary(outcome, sum(closing.passed for closing in counted), failed, skipped)


def _by_lines(outcome: Ending | None, found: defaultdict[str, list[str]]) -> Summary:
    """For a runner that closes without totals."""
    outcome = "failed" if found["failing"] else outcome
    if outcome == "passed" and not found["passing"] and 0 < len(found["started"]) == len(found["skipping"]):
        outcome = "empty"
    # Go prints no totals, and people count its subtests in more than one way.
    if outcome == "empty" or not found["passing"] or any("/" in name for name in found["passing"]):
        return Summary(outcome)
    return Summary(outcome, len(found["passing"]), len(found["failing"]), len(found["skipping"]))


def _deciding(closings: list[Closing], started: bool) -> list[Closing]:
    tests = [closing for closing in closings if closing.kind == "test"]
    # A build that succeeded says nothing of the tests that began after it.
    deciding = tests or [closing for closing in closings if closing.outcome == "failed" or not started]
    # What cannot be compiled has not been tested, whatever else passed.
    return [*deciding, *(last for last in closings[-1:] if last.kind == "build" and last.outcome == "failed")]


def _summary(hits: list[Hit], crash: str | None) -> Summary:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for _, row, match in hits:
        found[row.meaning].append(_name(match))
    closings, error = _closings(hits), crash or next(iter(found["error"]), None)
    tests = any(closing.kind == "test" for closing in closings)
    started = bool(tests or found["started"] or found["failing"] or found["passing"])
    deciding = _deciding(closings, started)
    worst = min(deciding, key=lambda closing: WORST_FIRST.index(closing.outcome), default=None)
    counted = [closing for closing in deciding if closing.counted]
    outcome = worst.outcome if worst else None
    totals = _by_lines(outcome, found) if tests and not counted else _by_counts(outcome, counted)
    return evolve(
        totals,
        failing=tuple(dict.fromkeys(found["failing"]))[:MOST_NAMES],
        skipping=tuple(dict.fromkeys(found["skipping"]))[:MOST_NAMES],
        started=started,
        error=clip(error, 200) if error else None,
        missing=next(iter(found["missing"]), None),
        kind=worst.kind if worst else None,
        kinds=tuple(sorted({(each.kind, each.outcome == "passed") for each in closings if each.outcome != "empty"})),
        summed=totals.passed is not None
        and (len(counted) != 1 or any(row.mark == "test result: " for _, row, _ in hits)),
    )
