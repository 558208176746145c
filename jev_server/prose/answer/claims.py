"""What an answer claims: that a check passes, that something was done, or that it was measured.

A claim that was never made costs a needless steer, so these are read narrowly. A result counts only when a check
stands right before it, and nothing in its clause denies it, makes it a condition or puts it in someone else's mouth.
Many true claims are missed that way, which costs little.
"""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.model.statements import Stance, Statement, Subject
from jev_server.programs.file_kinds import SUFFIX_KINDS
from jev_server.prose.answer.mentions import Mention, names_in, read_mentions
from jev_server.prose.language import Match, Phrases, tables
from jev_server.prose.negation import clauses, condition, is_negated, opens_with_condition
from jev_server.prose.tokens import Span

# Wordings that hold their own subject.
WORDINGS: tuple[tuple[Phrases, Subject, Stance], ...] = (
    (Phrases("answer.ci-passes"), "ci", "passes"),
    (Phrases("answer.build-passes"), "build", "passes"),
    (Phrases("answer.lint-passes"), "lint", "passes"),
    (Phrases("answer.types-pass"), "types", "passes"),
    (Phrases("answer.validated"), "file", "passes"),
    (Phrases("answer.looked"), "browser", "done"),
    (Phrases("answer.committed"), "commit", "done"),
    (Phrases("answer.pushed"), "push", "done"),
    (Phrases("answer.published"), "publish", "done"),
    (Phrases("answer.opened-pull-request"), "pull-request", "done"),
    (Phrases("answer.fixed"), "work", "done"),
)
ALL_COMMITTED = Phrases("answer.all-committed")
AMOUNT = Phrases("answer.amount")
BY_READING = Phrases("answer.by-reading")
COUNT = Phrases("answer.count")
EMPHATIC = Phrases("answer.emphatic")
ENDS_RESULT = Phrases("answer.ends-result")
EVERYTHING = Phrases("answer.everything")
EXCEPTION = Phrases("answer.exception")
FILE_CHANGED = Phrases("answer.file-changed")
HEDGE_AFTER = Phrases("answer.hedge-after")
HEDGE_BEFORE = Phrases("answer.hedge-before")
INSTRUCTION = Phrases("answer.instruction")
JOINER = Phrases("answer.joiner")
JOINT = Phrases("answer.joint")
LIST_START = Phrases("answer.list-start")
MEASURED = Phrases("answer.measured")
NAMED_PART = Phrases("answer.named-part")
ON_CI = Phrases("answer.on-ci")
PACKAGE = Phrases("answer.package")
PART = Phrases("answer.part")
PART_BREAK = Phrases("answer.part-break")
PASSES = Phrases("answer.passes")
PASSES_OBJECT = Phrases("answer.passes-object")
RAN = Phrases("answer.ran")
RAN_SUITE = Phrases("answer.ran-suite")
SUITE = Phrases("answer.suite")
TAIL = Phrases("answer.tail")
TESTS_PASS = Phrases("answer.tests-pass")
THE_REST = Phrases("answer.the-rest")
THOSE_PASS = Phrases("answer.those-pass")
UNMEASURED = Phrases("answer.unmeasured")
VERIFIED = Phrases("answer.verified")

MOST_LISTED = 8
FILE_SUFFIXES = frozenset((*SUFFIX_KINDS, "json", "toml", "yml", "yaml", "html", "css"))


@frozen
class Result:
    """A check that is said to pass, with the words that say which and how many."""

    mention: Mention
    words: Span


def read_claims(sentence: Span, before: Span) -> Iterator[Statement]:
    """`before` is the sentence that it follows in its paragraph."""
    if "?" in sentence.keys[-2:] or opens_with_condition(sentence) or INSTRUCTION.at(sentence):
        return
    for clause in (part for whole in clauses(sentence) for part in PART_BREAK.split(whole)):
        yield from _clause_claims(clause, before, sentence)
        before = clause
        yield from (Statement("file", "changed", sentence.text, (name,)) for name in files_in(FILE_CHANGED, clause))
    yield from _measurement(sentence)


def _clause_claims(clause: Span, before: Span, sentence: Span) -> list[Statement]:
    found = [_passing(result, clause, sentence) for result in _results(clause)]
    if not found and _asserted(THOSE_PASS, clause) and _asserted(RAN, before):
        found = [evolve(_passing(result, before, before), quote=sentence.text) for result in _named_checks(before)]
    for row, subject, stance in WORDINGS:
        if _asserted(row, clause):
            everything = subject == "commit" and bool(ALL_COMMITTED.find(sentence))
            found.append(Statement(subject, stance, clause.text, names_in(clause), everything=everything))
    vague = all(each.stance != "passes" and each.subject != "browser" for each in found)
    if vague and _asserted(VERIFIED, clause) and not BY_READING.find(sentence):
        found.append(Statement("behaviour", "passes", clause.text, suite=bool(RAN_SUITE.find(clause))))
    return found


def files_in(row: Phrases, clause: Span) -> list[str]:
    named = (
        name.partition(":")[0] for found in row.find_all(clause) if _holds(found) for name in names_in(found["file"])
    )
    return [name for name in named if " " not in name and name.rpartition(".")[2] in FILE_SUFFIXES and "." in name]


def _asserted(row: Phrases, clause: Span) -> bool:
    return any(map(_holds, row.find_all(clause)))


def _holds(found: Match) -> bool:
    clause = found.within
    hedged = HEDGE_BEFORE.find(clause[: found.end]) or HEDGE_AFTER.at(found.after)
    return not (hedged or is_negated(clause, found.start) or condition(clause, found.start))


def _results(clause: Span) -> Iterator[Result]:
    after, before, counted = (row.find_all(clause) for row in (PASSES, PASSES_OBJECT, TESTS_PASS))
    if not (after or before or counted):
        return
    mentions, start, said = read_mentions(clause), 0, set[int]()
    for found in after:
        subjects = _subjects([each for each in mentions if start <= each.start and each.end <= found.start], found)
        if subjects and _holds(found):
            yield from _with_words(subjects, mentions, clause, start, found.end)
        if subjects:
            start = found.end
            said.add(found.end)
    later = [each for each in mentions if each.start >= start]
    for found in before:
        if found.end not in said and (subject := _object_of(found, later)):
            yield Result(subject, clause[found.start : subject.end])
    if not said and (count := next((found for found in counted if _counts_tests(found, later)), None)):
        yield Result(Mention("tests", count.start, count.end), count.span)


def _object_of(result: Match, mentions: list[Mention]) -> Mention | None:
    """As in "it passes the tests"."""
    subject = next((each for each in mentions if each.start == result.end and not each.name), None)
    return subject if subject and subject.subject != "behaviour" and _holds(result) else None


def _counts_tests(count: Match, mentions: list[Mention]) -> bool:
    """In "CI: 12 passed" the count is not of tests."""
    return all(each.subject in (None, "tests") for each in mentions if each.start < count.start) and _holds(count)


def _named_checks(clause: Span) -> list[Result]:
    mentions = read_mentions(clause)
    checks = [each for each in mentions if each.subject not in (None, "behaviour")][:MOST_LISTED]
    return _with_words(checks, mentions, clause, 0, len(clause)) if checks else []


def _subjects(mentions: list[Mention], result: Match) -> list[Mention]:
    """The check that stands before a result, and those listed with it."""
    clause, mentions = result.within, mentions[-MOST_LISTED:]
    linked = [each for each in mentions if each.end == result.start or _is(TAIL, clause[each.end : result.start])]
    last = next((each for each in reversed(linked) if each.subject), None)
    if last is None:
        packages = (each for each in mentions if _is_package(each, clause, result.start))
        return [evolve(each, subject="tests") for each in packages][-1:]
    subjects = [last]
    for each in reversed(mentions):
        if each.subject and each.end < subjects[0].start and _is(JOINER, clause[each.end : subjects[0].start]):
            subjects.insert(0, each)
    before = clause[_joint_before(subjects[0], clause) : subjects[0].start]
    if len(subjects) > 1 and before and not _is(LIST_START, before):
        del subjects[0]
    # A tick beside a test's name may only say that it exists, and an unknown command may take an object.
    is_tick = last.is_part and result.span.tokens[0].kind == "mark"
    goes_on = last.subject == "behaviour" and last.name and result.after.tokens[:1] and not ENDS_RESULT.at(result.after)
    return [] if is_tick or goes_on else subjects


def _joint_before(subject: Mention, clause: Span) -> int:
    return max((joint.end for joint in JOINT.find_all(clause[: subject.start])), default=0)


def _is_package(mention: Mention, clause: Span, result: int) -> bool:
    noun = PACKAGE.at(clause, mention.end)
    end = noun.end if noun else mention.end
    named = noun is not None or mention.name.startswith("@")
    return named and clause.keys[result].startswith("pass") and (end == result or _is(TAIL, clause[end:result]))


def _is(row: Phrases, span: Span) -> bool:
    found = row.at(span)
    return found is not None and found.end == len(span)


def _with_words(subjects: list[Mention], mentions: list[Mention], clause: Span, start: int, end: int) -> list[Result]:
    """Each subject's words reach back to the last comma or "and", and on to the next subject or the clause's end."""
    following = next((each.start for each in mentions if each.subject and each.start >= end), len(clause))
    commas = [place for place in range(end, following) if JOINT.at(clause, place) and clause.keys[place] != "("]
    ends = [*(each.start for each in subjects[1:]), commas[0] if commas else following]
    results = []
    for subject, last in zip(subjects, ends, strict=True):
        results.append(Result(subject, clause[max(start, _joint_before(subject, clause)) : last]))
    return results


def _passing(result: Result, clause: Span, sentence: Span) -> Statement:
    mention, words = result.mention, result.words
    subject = "ci" if ON_CI.find(clause[mention.end :]) else mention.subject or "behaviour"
    names = tuple(dict.fromkeys(filter(None, (mention.name, *names_in(words)))))
    if subject != "tests":
        return Statement(subject, "passes", clause.text, names)
    emphatic = bool(EMPHATIC.find(words))
    named = read_mentions(words)
    own_part = mention.is_part or PART.find(words) or any(each.is_part or not each.subject for each in named)
    part = NAMED_PART.find(sentence) or any(each.check and each.is_part for each in read_mentions(sentence))
    narrowed = not emphatic and bool(own_part or part)
    everything = bool(EVERYTHING.find(words)) and not narrowed and not EXCEPTION.find(sentence)
    suite = bool(mention.check or SUITE.find(words))
    claim = Statement("tests", "passes", clause.text, names, _count(words), everything, emphatic and everything, suite)
    return evolve(claim, narrowed=narrowed, rest=bool(THE_REST.find(words)))


def _count(words: Span) -> int | None:
    found = COUNT.find(words)
    written = found["count"].text.lower().replace(",", "") if found else ""
    spelled = tables("answer")["en"]["number-word"]["words"].split()
    return (
        spelled.index(written) + 2
        if written in spelled
        else int(written)
        if written.isdecimal() and len(written) < 10
        else None
    )


def _measurement(sentence: Span) -> Iterator[Statement]:
    if _asserted(MEASURED, sentence) and not UNMEASURED.find(sentence):
        numbers = tuple(found["number"].text for found in AMOUNT.find_all(sentence))
        if numbers:
            yield Statement("measurement", "done", sentence.text, numbers)
