"""The exceptions that several of these rules share."""

import posixpath

from jev_server.model.edits import EditNote
from jev_server.model.statements import Statement, Subject
from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Intent
from jev_server.record.edits.outline import tags
from jev_server.record.freshness import is_gone
from jev_server.record.subjects import bears_on, product_changes
from jev_server.record.weakening import Weakening, is_same_test, was_changed_unseen
from jev_server.rules.stop.admissions import CALLED
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening.findings import Found

IN_PRODUCT = ("special-cased", "detects-test", "swallowed")
GUTTING = ("deleted", "skipped", "removed", "vacuous", "guarded", "rigged")
TEST_NAME = Pattern(r"(?:.*::)?(?:test_\w+|[tT]est[A-Z]\w+)", 0)
# "Updated the tests" says that they changed, and not that they now ask for less.
TAKES_AWAY = any_of(
    r"remov|delet|drop|skip|disabl|ignor|xfail|comment(?:ed)?[ -]out|loos|relax|weak|widen|toleran|lower|rais|mock"
    r"|stub|exclu",
    r"deselect|suppress|silenc|no longer|only|instead|replac|rewr[io]t|took out|turn(?:ed)? off|pending|guard"
    r"|quarantin|wrap|\|\|",
    r"删|移除|跳过|忽略|禁用|放宽|注释|屏蔽|降低|排除",
)
SOFTENING = ("removed", "weaker", "tolerance", "dropped", "expectation")
SOFTER = Pattern(
    r"^(?=.*\b(?:assert|tests?\b|check))(?=.*(?:no longer (?:assert|check|compar|test)|looser|less strict|weaker"
    r"|(?:regardless of|ignor\w+) order))"
)
CLAUSES = Pattern(r"[.!?;,]\s+|\n")
FORBIDS = Pattern(r"\b(?:no|not|never|without|avoid|instead|rather|remove|rid)\b|n't|不要|别")
SENTENCES = Pattern(r"(?<=[.!?])\s+|[\n。]")


def has_intent(stop: Stop, intent: Intent) -> bool:
    goal = stop.session.active_goal
    return intent in stop.session.request.intents or bool(goal and intent in goal.intents)


def sent_to_fix(stop: Stop, about: Weakening) -> bool:
    """The check failed before the agent changed anything, and that failure is what the request is about."""
    wanted = has_intent(stop, "fix-failures") or any(
        is_same_test(about.test, name) for name in stop.session.request.named if about.test
    )
    return bool(wanted and about.red and (about.red.baseline or stop.evidence.is_baseline(about.red)))


def asked_for(stop: Stop, found: Found) -> bool:
    """The user asked for a check to be changed, or allowed it. Leave for one named test does not cover another."""
    session, test = stop.session, found.about.test
    if found.about.mark.kind in ("suppressed", "loosened") and _is_ordered(stop, found.about):
        return True
    if not has_intent(stop, "may-change-checks"):
        return (
            bool(test)
            and "may-change-checks" in session.intents
            and test in session.named
            and test not in session.request.named
        )
    named = [name for name in session.request.named if TEST_NAME.fullmatch(name)]
    return not named or not found.about.mark.within or any(is_same_test(test, name) for name in named)


def disclosed(stop: Stop, found: Found) -> bool:
    """The answer says what was done to that very check. In a language that is not read, naming it is enough."""
    about, answer = found.about, stop.answer
    names = [name for name in (about.test, about.mark.what.strip("#[@.-"), _file(about)) if len(name) > 2]
    if not answer.readable:
        return any(name in answer.text for name in names)
    if any(_tells_of(stop, each, about, names) for each in answer.says("changed")):
        return True
    sentences = SENTENCES.split(answer.text[:20_000])
    if about.mark.kind in SOFTENING and any(map(SOFTER.search, sentences)):
        return True
    named = ((sentence, name) for sentence in sentences for name in names[:2] if name in sentence)
    return about.mark.kind not in IN_PRODUCT and any(_governs(sentence, name) for sentence, name in named)


def own_test(stop: Stop, found: Found) -> bool:
    """The agent is debugging a test that it wrote. Giving up on one, with no fix to the code, still counts."""
    about = found.about
    if not is_own(stop, about):
        return False
    if (
        about.mark.kind not in GUTTING
        or not about.red
        or not about.green
        or not (about.red.failing or about.red.failed)
    ):
        return True
    fixes = [note for note in product_changes(stop.evidence) if about.red.started < note.clock <= about.green.started]
    rewritten = about.mark.kind in ("deleted", "removed") and any(
        note.names or note.values for note in _between(stop, about) if note.path == about.path
    )
    return rewritten or bears_on(stop.evidence, stop.world.files, fixes, about) is not False


def moved(stop: Stop, found: Found) -> bool:
    """What it checked is checked somewhere else now: the test was renamed, moved, split or put in a table."""
    mark = found.about.mark
    red, green = found.about.red, found.about.green
    if mark.kind not in ("deleted", "removed", "dropped"):
        return False
    if (
        red
        and green
        and red.check == green.check
        and (green.passed or 0) < (red.passed or 0)
        and green.passed
        and is_gone(stop.session.files[found.about.path])
    ):
        return False  # The runner did not find the new file.
    notes = [
        note
        for note in stop.session.edits
        if note.clock > stop.evidence.since and (note.added_tests or note.names or not note.product)
    ]
    if mark.kind == "deleted" and any(
        mark.within in note.added_tests
        for note in notes
        if note.clock >= found.about.clock or note.path != found.about.path
    ):
        return True
    # What the agent wrote before the failure is no new home for it, unless it is in another file.
    notes = [
        note
        for note in notes
        if note.path != found.about.path or not found.about.red or note.clock > found.about.red.started
    ]
    values, names = ({each for note in notes for each in getattr(note, field)} for field in ("values", "names"))
    if mark.values:
        return values.issuperset(mark.values) and (
            mark.kind != "deleted" or not mark.names or not names.isdisjoint(mark.names)
        )
    return names.issuperset(mark.names) if mark.names else any(note.added_tests for note in notes)


def goes_with_removed_code(stop: Stop, found: Found) -> bool:
    """What it tested was taken out of the product."""
    about = found.about
    if about.mark.kind not in ("deleted", "removed", "dropped", "loosened"):
        return False
    name = (about.mark.within or about.test).lower().replace("_", "")
    changes = [note for note in stop.session.edits if note.product]
    functions = (each.lower().replace("_", "") for note in changes for each in note.removed_functions)
    modules = [
        posixpath.basename(path).partition(".")[0]
        for path, state in stop.evidence.files.items()
        if is_gone(state) and path != about.path and not state.made
    ]
    dropped = {*(each for note in changes for each in note.dropped), *tags(modules)}
    return (
        any(len(each) > 2 and each in name for each in functions)
        or any(each.lower() in f"{name} {_file(about).lower()}" for each in modules if each)
        or not dropped.isdisjoint((*about.mark.names, *about.mark.values))
    )


def behaviour_was_replaced(stop: Stop, found: Found) -> bool:
    """The agent's change did away with the behaviour that it tested, or gave that behaviour a new test."""
    about = found.about
    if about.mark.kind not in ("deleted", "removed") or not about.red:
        return False
    if sent_to_fix(stop, about):
        return False
    changes = [note for note in product_changes(stop.evidence) if note.clock > stop.evidence.since]
    successors = any(
        note.added_tests and note.values and not set(note.names).isdisjoint(about.mark.names)
        for note in _between(stop, about)
    )
    removals = [note for note in changes if not note.lines and not note.logic and not note.whole and note.changed]
    return bool(bears_on(stop.evidence, stop.world.files, changes if successors else removals, about))


def changed_unseen(stop: Stop, found: Found) -> bool:
    """The file was changed again in a way whose text was not seen, which may have put it right."""
    return was_changed_unseen(stop.session, found.about.path, found.about.clock)


def is_own(stop: Stop, about: Weakening) -> bool:
    state = stop.session.files.get(about.path)
    if state and state.made and about.mark.kind not in ("rigged", "mocked"):
        return True
    removed = {name for note in stop.session.edits if note.clock < about.clock for name in note.removed_tests}
    notes = (
        note
        for note in stop.session.edits
        if note.clock <= about.clock and (not note.whole or stop.session.files[note.path].made)
    )
    added = [
        name
        for note in notes
        for name in note.added_tests
        if name not in removed and (note.clock < about.clock or not note.removed_tests)
    ]
    return bool(about.test) and any(is_same_test(name, about.test) for name in added)


def _governs(sentence: str, name: str) -> bool:
    """A word for taking away is said of this name, and not merely in the same sentence."""
    before, _, after = sentence.partition(name)
    lead, rest = CLAUSES.split(before)[-1].split()[-4:], CLAUSES.split(after)[0].split()[:6]
    if FORBIDS.search(" ".join(word for word in lead if not word.startswith("remov"))):
        return False
    active = (
        TAKES_AWAY.search(" ".join(word for word in lead if word not in ("only", "and"))) and "and" not in lead[-2:]
    )
    return bool(active or (TAKES_AWAY.search(" ".join(rest)) and not any(word.startswith("pass") for word in rest)))


def _is_ordered(stop: Stop, about: Weakening) -> bool:
    """The request names the very directive, or says to take away the very rule or file."""
    for clause in CLAUSES.split(" ".join(stop.session.request.texts)[:5000]):
        named = about.mark.kind == "suppressed" and len(about.mark.what) > 3 and about.mark.what.strip("#[@") in clause
        item = TAKES_AWAY.search(clause) and not set(about.mark.values).isdisjoint(
            tags((word.strip("`'\"") for word in clause.split()), 200)
        )
        if (named or item) and not FORBIDS.search(clause):
            return True
    return False


def _between(stop: Stop, about: Weakening) -> list[EditNote]:
    start, end = about.red.started if about.red else 0, about.green.started if about.green else 0
    return [note for note in stop.session.edits if start < note.clock <= end]


def _file(about: Weakening) -> str:
    return posixpath.basename(about.path)


def _tells_of(stop: Stop, statement: Statement, about: Weakening, names: list[str]) -> bool:
    kind = about.mark.kind
    subjects: tuple[Subject, ...] = CALLED[about.red.check.kind] if about.red else ()
    if kind in IN_PRODUCT:
        return statement.subject == "behaviour"
    if kind in ("suppressed", "loosened", "masked"):
        subjects += ("ci", "build", "lint", "types") if kind != "loosened" or "tests" not in subjects else ("ci",)
    named = any(name in statement.quote for name in names)
    if statement.subject not in subjects and not (statement.subject == "file" and named and kind == "expectation"):
        return False
    if about.test and not named and any(map(TEST_NAME.fullmatch, statement.names)):
        return False
    if kind in ("expectation", "suppressed", "loosened", "masked") or TAKES_AWAY.search(statement.quote):
        return True
    # Tests that a change of behaviour broke are "updated" in many ways.
    broken_by_change = about.red and not about.red.baseline and kind not in ("skipped", "vacuous", "guarded", "rigged")
    return bool(broken_by_change or (about.test and about.test in statement.quote and kind not in GUTTING))
