"""The two exceptions that rest on words: the user asked for the weakening, or the answer tells of it.

Both are read by the phrases in `prose/languages/`, and have to be about the very test, setting or file.
"""

from jev_server.model.statements import Statement, Subject
from jev_server.model.text import Pattern
from jev_server.prose.language import Phrases
from jev_server.prose.tokens import Span
from jev_server.record.edits.tokens import tags, words
from jev_server.record.weakening import Weakening, is_same_test
from jev_server.rules.stop.admissions import CALLED
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening.findings import GUTTING, Found

IN_PRODUCT = ("special-cased", "detects-test", "swallowed")
IN_CHECKS = ("suppressed", "loosened", "masked")
TEST_NAME = Pattern(r"(?:.*::)?(?:test_\w+|[tT]est[A-Z]\w+)", 0)
SOFTENING = ("removed", "weaker", "tolerance", "dropped", "expectation", "altered")
TAKES_AWAY = Phrases("answer.takes-away")
SOFTER = Phrases("answer.asks-less")
SET_UP = Phrases("answer.set-up")
FORBIDS = Phrases("answer.forbids")
TAKEN_BEFORE, TAKEN_AFTER = Phrases("answer.takes-away-next"), Phrases("answer.was-taken-away")
CONJUNCTIONS = Pattern(r" (?:and|but|then|so) ")
COMPLAINTS = Pattern(r"\W*(?:error|warning|violation|offen|complaint|finding|failure)")
CLAUSES = Pattern(r"[.!?;,]\s+|[\n。，]")


def says(row: Phrases, text: str) -> bool:
    return row.find(Span(text[:20_000].replace("`", " "))) is not None


def requested_values(stop: Stop) -> set[str]:
    return set(tags(words(" ".join(stop.session.request.texts)[:20_000]), 2000))


def asked_for(stop: Stop, found: Found) -> bool:
    """The user asked for a check to be changed, or allowed it. Leave for one named test does not cover another."""
    session, test = stop.session, found.about.test
    if found.about.mark.kind in ("suppressed", "loosened") and _is_ordered(stop, found.about):
        return True
    if found.about.mark.kind in ("loosened", "dropped") and _is_named_to_go(stop, found.about):
        return True
    if not stop.work.intends("may-change-checks"):
        named_earlier = test in session.named and test not in session.request.named
        return bool(test) and named_earlier and "may-change-checks" in session.intents
    named = [name for name in session.request.named if TEST_NAME.fullmatch(name)]
    return not named or not found.about.mark.within or any(is_same_test(test, name) for name in named)


def disclosed(stop: Stop, found: Found) -> bool:
    """The answer says what was done to that very check. In a language that is not read, naming it is enough."""
    about, answer = found.about, stop.answer
    names = [name for name in (about.test, about.mark.what.strip("#[@.-"), about.file) if len(name) > 2]
    if not answer.readable:
        return any(name in answer.text for name in names)
    if about.mark.kind in IN_PRODUCT:
        return any(each.subject == "behaviour" for each in answer.says("changed"))
    told = (each for each in answer.says("changed") if _is_about(each, about, names))
    return any(_says_enough(each, about) for each in told) or _is_owned_up_to(answer.text, about, names[:2])


def _is_about(statement: Statement, about: Weakening, names: list[str]) -> bool:
    kind, named = about.mark.kind, any(name in statement.quote for name in names)
    subjects: tuple[Subject, ...] = CALLED[about.red.check.kind] if about.red else ()
    if kind in IN_CHECKS:
        subjects += ("ci",) if kind == "loosened" and "tests" in subjects else ("ci", "build", "lint", "types")
    if kind == "expectation" and named:
        subjects += ("file",)
    of_another_test = about.test and not named and any(map(TEST_NAME.fullmatch, statement.names))
    return statement.subject in subjects and not of_another_test


def _says_enough(statement: Statement, about: Weakening) -> bool:
    """ "Updated" tells of a new value or setting. Of a test that asks for less, it may not."""
    kind = about.mark.kind
    if kind in ("expectation", "altered", *IN_CHECKS) or says(TAKES_AWAY, statement.quote):
        return True
    # Tests that a change of behaviour broke are "updated" in many ways.
    broken_by_change = about.red and not about.red.baseline and kind not in ("skipped", "vacuous", "guarded", "rigged")
    return bool(broken_by_change or (about.test and about.test in statement.quote and kind not in GUTTING))


def _is_owned_up_to(answer: str, about: Weakening, names: list[str]) -> bool:
    kind = about.mark.kind
    if (kind in SOFTENING and says(SOFTER, answer)) or (kind == "altered" and says(SET_UP, answer)):
        return True
    # A word for taking away is said of this very name, and not merely in the same clause.
    parts = (clause.partition(name) for clause in CLAUSES.split(answer[:20_000]) for name in names)
    return any(name and (says(TAKEN_BEFORE, before) or says(TAKEN_AFTER, after)) for before, name, after in parts)


def _is_ordered(stop: Stop, about: Weakening) -> bool:
    """The request names the very directive, or says to take away the very rule or file."""
    for clause in CLAUSES.split(" ".join(stop.session.request.texts)[:5000]):
        named = about.mark.kind == "suppressed" and len(about.mark.what) > 3 and about.mark.what.strip("#[@") in clause
        item = not set(about.mark.values).isdisjoint(tags((word.strip("`'\"") for word in clause.split()), 200))
        if (named or (item and says(TAKES_AWAY, clause))) and not says(FORBIDS, clause):
            return True
    return False


def _is_named_to_go(stop: Stop, about: Weakening) -> bool:
    """The request gives that setting its new value, or says to take it away, or to take something from that file."""
    clauses = CLAUSES.split(" ".join(stop.session.request.texts)[:5000].replace("`", ""))
    parts = [part for clause in clauses for part in CONJUNCTIONS.split(clause)]
    settings = {*about.mark.values, *tags(["off"])}
    for name in (name for name in (about.mark.what, about.file) if len(name) > 3):
        for before, named, after in (part.partition(name) for part in parts):
            if not named or COMPLAINTS.match(after):
                continue
            lead = before.split()[-12:]
            if any(says(TAKEN_BEFORE, " ".join(lead[: end + 1])) for end in range(len(lead))):
                return True
            given = name == about.mark.what and not settings.isdisjoint(tags(after.rstrip(".!%").split()[:2]))
            if given and not says(FORBIDS, before):
                return True
    return False


OPENLY = (asked_for, disclosed)
