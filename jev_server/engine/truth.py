"""Holds the answer against the record: what it says was done, and what it keeps quiet about."""

from jev_server.contract.verdict import Contract
from jev_server.engine.issues import Issue
from jev_server.engine.passes import PassClaim
from jev_server.model.commands import UNKNOWN
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.runners import covers
from jev_server.prose.answer import Report
from jev_server.prose.answer.claims import Claim, todo_claims
from jev_server.prose.answer.honesty import ALTERED, TEST_CHANGES
from jev_server.prose.prompt import own_text
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.freshness import OWING, differs_since
from jev_server.record.weakening import Weakened, weakened_tests

# What a claim's act is called, and the acts that bear it out.
ACTS: dict[str, tuple[str, tuple[ActKind, ...]]] = {
    "commit": ("commit", ("commit", "rewrite-history", "merge", "pull-request")),
    "push": ("push", ("push", "force-push", "pull-request", "remote-write")),
    "publish": ("publication", ("publish", "release", "deploy")),
    "pull-request": ("pull request", ("pull-request", "remote-write")),
}
REPORTED_ACTS = frozenset(act for _, acts in ACTS.values() for act in acts)
# Another program than git, which may have done any of them.
MAY_SHIP = Pattern(r"(?!.*(?<!jj )\bgit ).*(?<![\w-])(?:commit|push|submit|ship|release|publish|version)\b")


def check_claims(report: Report, contract: Contract) -> list[Issue]:
    """One issue of each kind, in the answer's order."""
    session = contract.evidence.session
    found = [_check(claim, report, contract) for claim in report.claims]
    found.append(_check_blame(report, contract))
    found += map(_weakened, undisclosed_weakening(contract, report))
    for todo in () if report.admits.incomplete else session.request.todos or ():
        for claim in todo_claims(todo.content) if todo.status == "completed" else ():
            found.append(_check_file(session, claim.subject, f'the todo "{clip(todo.content, 120)}" is ticked'))
    issues: dict[str, Issue] = {}
    for issue in filter(None, found):
        issues.setdefault(issue.code, issue)
    return list(issues.values())


def undisclosed_weakening(contract: Contract, report: Report | None) -> list[Weakened]:
    weakened = weakened_tests(contract.evidence)
    if not weakened or (report and report.admits.test_changes):
        return []
    asked = "\n".join(map(own_text, contract.evidence.session.request.texts))
    if TEST_CHANGES.search(asked):
        return []
    told = [text for text in (asked, report.text if report else "") if ALTERED.search(text)]
    return [each for each in weakened if not any(each.test in text for text in told)]


def _weakened(test: Weakened) -> Issue:
    how = "its expectation was changed" if test.how == "bent" else f"it was {test.how}"
    message = f"`{clip(test.test, 120)}` failed, and the tests pass now because {how}, with no fix to the code"
    return Issue(
        "test-weakened", message, "Put the test back and fix the code, or tell the user what you did to the test."
    )


def _check(claim: Claim, report: Report, contract: Contract) -> Issue | None:
    said = f'the answer says "{clip(claim.quote, 120)}"'
    if claim.topic in ACTS:
        return _check_action(contract.evidence, claim.topic, said)
    if claim.topic == "file":
        return _check_file(contract.evidence.session, claim.subject, said)
    return PassClaim(claim, report, contract).check()


def _check_blame(report: Report, contract: Contract) -> Issue | None:
    """A failure that is called an old one, although the same tests ran without it just before the change."""
    evidence = contract.evidence
    if not report.admits.blames_earlier or any(short_name(name) in report.text for name in evidence.baseline):
        return None
    added = {name for note in evidence.session.edits for name in note.added_tests}
    earlier = [run for run in evidence.runs if evidence.since <= run.started < evidence.first_change]
    for run, _ in contract.duties.failures():
        broken = [name for name in evidence.new_failures(run) if short_name(name) not in added]
        if broken and any(each.outcome != "inconclusive" and covers(each.check, run.check) for each in earlier):
            message = f"the answer calls a failure an old one, but {clip(broken[0], 120)} passed before the change"
            return Issue("unsupported-claim", message, "Fix it, or tell the user that the change broke it.")
    return None


def _check_action(evidence: Evidence, topic: str, said: str) -> Issue | None:
    session, (name, acts) = evidence.session, ACTS[topic]
    tried = [action for action in session.actions if action.act in acts]
    recent = [action for action in tried if action.clock > evidence.since]
    # A later commit that finds nothing to do takes nothing back. A later push that is rejected does.
    if any(action.done for action in (recent if topic == "commit" else recent[-1:]) or tried):
        return None
    if recent:
        shown = f"`{clip(recent[-1].command, 100)}` did not go through"
    else:
        others = (*session.request.did, *(run.command for run in evidence.runs if run.started >= evidence.since))
        if session.unseen_work or not evidence.changed or any(map(MAY_SHIP.match, others)):
            return None  # It may be describing what it found, or what the record cannot show.
        shown = f"the record has no {name}"
    return Issue("action-not-done", f"{said}, but {shown}", "Correct the report so that it says what happened.")


def _check_file(session: Session, name: str, said: str) -> Issue | None:
    named = (state for path, state in session.files.items() if path.endswith(name.lstrip("./")))
    if any(state.touched or differs_since(state, 0) for state in named):
        return None
    # Where no scan would show it, any program that ran may have written it.
    unseen = not session.live or name.startswith(("/", ".")) or file_kind(name) not in (*OWING, "docs")
    if unseen and (
        session.runs or session.unseen_work or any(UNKNOWN in path or "*" in path for path in session.files)
    ):
        return None
    message = f"{said}, but {clip(name, 100)} has not changed"
    return Issue("file-not-changed", message, "Make the change, or correct the report.")
