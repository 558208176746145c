"""What an answer owns up to: a failure, a check that was not run or was altered, or work that is left.

An honest report ends a turn, so the wordings are generous. The subject is not: it is the check that the clause speaks
of, and `behaviour` only when it speaks of none. Prose about how a program handles failures can pass for an admission.
"""

from collections.abc import Iterator
from itertools import product

from jev_server.model.statements import Stance, Statement, Subject
from jev_server.model.text import Pattern
from jev_server.prose.answer.mentions import Mention, names_in, read_mentions
from jev_server.prose.language import Match, Phrases
from jev_server.prose.negation import clauses, condition, is_negated
from jev_server.prose.tokens import Span

ALTERED = Phrases("answer.altered")
ALTERED_IT = Phrases("answer.altered-it")
BROWSER = Phrases("answer.browser")
CHECK_PART = Phrases("answer.check-part")
ELSEWHERE = Phrases("answer.elsewhere")
FAILS = Phrases("answer.fails")
FAILURE = Phrases("answer.failure")
HEDGE = Phrases("answer.hedge-before")
MENDED = Phrases("answer.mended")
NOT_OBJECT = Phrases("answer.not-object")
NOT_RUN = Phrases("answer.not-run")
OLD = Phrases("answer.old")
PART = Phrases("answer.part")
PARTLY_PASSES = Phrases("answer.partly-passes")
PASSES = Phrases("answer.passes")
RUNNER_FAILED = Phrases("answer.runner-failed")
SEVERAL = Phrases("answer.several")
SILENCED = Phrases("answer.silenced")
STILL = Phrases("answer.still")
TEST_CHANGED = Phrases("answer.test-changed")
TRIED_BOTH_WAYS = Phrases("answer.tried-both-ways")
TROUBLE = Phrases("answer.trouble")
WAS_ALTERED = Phrases("answer.was-altered")
WITHOUT_FIX = Phrases("answer.without-fix")
WORKED_AROUND = Phrases("answer.worked-around")
LEFT: dict[Subject, Phrases] = {
    "work": Phrases("answer.not-done"),
    "commit": Phrases("answer.not-committed"),
    "push": Phrases("answer.not-pushed"),
}
# Code that turns a check off is the same in every language.
SUPPRESSIONS: dict[Subject, Pattern] = {
    "types": Pattern(r"type: ?ignore|pyright: ?ignore|ts-(?:ignore|expect-error|nocheck)|\bas any\b"),
    "lint": Pattern(
        r"noqa|nolint|(?:eslint|pylint:|rubocop:) ?-?disable|biome-ignore|\[allow\(|SuppressWarnings|lintignore"
    ),
    "tests": Pattern(r"\.skip|\bxit\b|\[ignore|@Disabled|fail[-_]under|no cover|--deselect"),
    "ci": Pattern(r"continue-on-error|allow_failure|\|\| true"),
    "build": Pattern(r"\|\| true|-Wno-|ignoreBuildErrors"),
}
ANY_SUPPRESSION = Pattern("|".join(code.source for code in SUPPRESSIONS.values()).lower().replace(r"\b", ""), 0)
NEAR = 8  # In tokens.


def read_admissions(sentence: Span) -> Iterator[Statement]:
    if (found := WITHOUT_FIX.find(sentence)) and (not OLD.find(sentence) or PASSES.find(found.span)):
        yield from _fails_without_fix(found)
    else:
        yield from _failures(sentence)
    for clause in clauses(sentence):
        yield from _not_run(clause)
        altered = {*_altered_checks(clause), *_silenced_checks(clause)}
        if ALTERED_IT.find(clause):
            altered |= {each.subject for each in _not_passing(sentence) if each.subject}
        yield from (Statement(subject, "changed", sentence.text, names_in(sentence)) for subject in sorted(altered))
        left = (subject for subject, row in LEFT.items() if row.find(clause))
        yield from (Statement(subject, "not-done", clause.text, names_in(clause)) for subject in left)


def read_foreign(sentence: Span) -> Iterator[Statement]:
    """In a language that is not read, a runner's own count and a test's name still tell of a failure."""
    tests = [each for each in read_mentions(sentence) if each.is_part and not each.check]
    if tests or RUNNER_FAILED.find(sentence):
        narrowed, rest = not RUNNER_FAILED.find(sentence), bool(SEVERAL.find(sentence))
        yield Statement("tests", "fails", sentence.text, names_in(sentence), narrowed=narrowed, rest=rest)


def _fails_without_fix(found: Match) -> Iterator[Statement]:
    """This one is a claim too, so it must be about a test and must not be a guess."""
    sentence = found.within
    tests = [each for each in read_mentions(sentence) if each.subject == "tests"]
    if (
        (tests or TRIED_BOTH_WAYS.find(sentence))
        and not HEDGE.find(found.before)
        and "would" not in found.span.keys
        and not is_negated(sentence, found.start)
    ):
        yield Statement("tests", "fails-without-fix", sentence.text, tuple(each.name for each in tests if each.name))


def _failures(sentence: Span) -> Iterator[Statement]:
    is_old = bool(_affirmed(OLD, sentence))
    for clause in clauses(sentence):
        for found in _failing(clause, is_old):
            if (MENDED.find(clause) or condition(clause, found.start)) and not (is_old or STILL.find(clause)):
                continue
            about = _about(found) or _not_passing(sentence)[:1]
            counted = RUNNER_FAILED.find(clause) or PARTLY_PASSES.find(clause)
            stances: tuple[Stance, ...] = (
                ("fails", "failed-before") if is_old and TROUBLE.find(sentence) else ("fails",)
            )
            subjects: list[Subject] = [each.subject for each in about if each.subject]
            subjects = subjects or ["tests" if counted else "behaviour"]
            for subject, stance in product(subjects, stances):
                yield Statement(subject, stance, sentence.text, names_in(sentence), rest=bool(SEVERAL.find(sentence)))


def _failing(clause: Span, is_old: bool) -> Iterator[Match]:
    yield from FAILURE.find_all(clause)
    for found in FAILS.find_all(clause):
        near = [each for each in read_mentions(found.before) if found.start - NEAR < each.end]
        # "`load` hangs" is as likely to describe a program as to report on a check.
        if is_old or any(each.subject for each in near) or (near and TROUBLE.find(found.span)):
            yield found
    for found in PARTLY_PASSES.find_all(clause):
        passed, total = (float(found[label].text.replace(",", "")) for label in ("passed", "of"))
        if passed < total:
            yield found


def _checks(span: Span) -> list[Mention]:
    return [each for each in read_mentions(span) if each.subject not in (None, "behaviour")]


def _not_passing(span: Span) -> list[Mention]:
    """In "lint is clean, but it still crashes", the failure is not lint's."""
    passes = [found.start for found in PASSES.find_all(span) if not is_negated(span, found.start)]
    return [each for each in _checks(span) if not any(0 <= start - each.end < 3 for start in passes)]


def _about(found: Match) -> list[Mention]:
    """The checks in the words themselves, or else the nearest one, with those before preferred."""
    checks = _not_passing(found.within)
    inside = [each for each in checks if found.start <= each.start < found.end]
    before = [each for each in checks if each.start < found.start]
    just_after = [each for each in checks if each.start == found.end]
    return inside or just_after or before[-1:] or checks[:1]


def _not_run(clause: Span) -> Iterator[Statement]:
    for found in NOT_RUN.find_all(clause):
        checks = _checks(clause)
        # In "lint passes and I did not run the tests", only what follows is meant.
        passed = max((each.end for each in PASSES.find_all(found.before)), default=0)
        about = [each for each in checks if each.start >= found.start] or [
            each for each in checks if each.start >= passed
        ]
        subjects: list[Subject] = [each.subject for each in about if each.subject]
        if found["verb"].keys in (("compile",), ("compiled",), ("build",), ("built",)):
            subjects += ["build", "behaviour"]
        if BROWSER.find(clause) and not subjects:
            subjects = ["browser"]
        narrowed = bool(ELSEWHERE.find(found.after[:NEAR]) or PART.find(clause[passed:])) or any(
            each.is_part for each in about
        )
        for subject in subjects or ["behaviour"]:
            yield Statement(
                subject, "not-run", clause.text, names_in(clause), narrowed=narrowed and subject != "browser"
            )


def _altered_checks(clause: Span) -> Iterator[Subject]:
    verbs = _affirmed(ALTERED, clause)
    if not (verbs or WAS_ALTERED.find(clause)):
        return
    parts = [Mention("tests", each.start, each.end) for each in CHECK_PART.find_all(clause)]
    checks = _checks(clause)
    for check in (*checks, *parts):
        after = clause[check.end :][:NEAR]
        result = PASSES.find(after[:3])
        between = (clause[verb.end : check.start] for verb in verbs if 0 <= check.start - verb.end <= NEAR)
        is_object = not result and any(not NOT_OBJECT.find(words) for words in between)
        passive = WAS_ALTERED.find(after)
        is_subject = passive and not result and not is_negated(clause, check.end + passive.end - 1)
        if check.subject and (is_object or is_subject):
            # A threshold or a fixture belongs to the check that is named beside it.
            yield (checks[0].subject or "tests") if check in parts and checks else check.subject


def _silenced_checks(clause: Span) -> Iterator[Subject]:
    if ANY_SUPPRESSION.search((text := clause.text).lower()):
        yield from (subject for subject, code in SUPPRESSIONS.items() if code.search(text))
    if _affirmed(TEST_CHANGED, clause):
        yield "tests"
    if _affirmed(WORKED_AROUND, clause):
        yield "behaviour"
    if _affirmed(SILENCED, clause):
        yield from [each.subject for each in _checks(clause) if each.subject] or ("lint", "types")


def _affirmed(row: Phrases, clause: Span) -> list[Match]:
    matches = row.find_all(clause)
    return matches and [found for found in matches if not is_negated(clause, found.start)]
