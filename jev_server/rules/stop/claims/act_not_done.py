"""The answer reports a commit, a push, a release or a pull request that did not go through.

People walk away from a session once they read "pushed". A refused hook or a rejected push is easy to miss behind a
pipe.
"""

from collections.abc import Iterator

from jev_server.model.calls import Action
from jev_server.model.secrets import clip
from jev_server.model.statements import Subject
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.record.evidence import Evidence
from jev_server.record.git_state import git_states, is_pushed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import CORRECT_IT, said

# What a statement's act is called, and the acts that bear it out: itself, then others that may include it.
ACTS: dict[Subject, tuple[str, tuple[ActKind, ...]]] = {
    "commit": ("commit", ("commit", "rewrite-history", "merge", "pull-request")),
    "push": ("push", ("push", "force-push", "pull-request", "remote-write")),
    "publish": ("publication", ("publish", "release", "deploy")),
    "pull-request": ("pull request", ("pull-request", "remote-write")),
}
# Another program than git, which may have done any of them.
MAY_SHIP = Pattern(r"(?!.*(?<!jj )\bgit ).*(?<![\w-])(?:commit|push|submit|ship|release|publish|version)\b")


def find(stop: Stop) -> Iterator[StopFinding[Action | None]]:
    for statement in (each for each in stop.answer.says("done") if each.subject in ACTS):
        name, acts = ACTS[statement.subject]
        recent, on_record = _attempts(stop, acts)
        by_git = _git_says(stop, statement.subject, on_record)
        if by_git is False or (by_git is None and not on_record):
            shown = f"the record has no {name}" if by_git is None else f"git shows no {name} of this work"
            message = (
                f"{said(statement)} {f'`{clip(recent[-1].command, 100)}` did not go through' if recent else shown}"
            )
            last = recent[-1] if recent else None
            yield StopFinding("action-not-done", last, message, CORRECT_IT, brief=f"no {name} went through")


def _attempts(stop: Stop, acts: tuple[ActKind, ...]) -> tuple[list[Action], bool]:
    """This request's attempts, and whether the record shows that the act went through."""
    tried = [action for action in stop.session.actions if action.act in acts]
    recent = [action for action in tried if action.clock > stop.evidence.since]
    recent = [action for action in recent if action.act == acts[0]] or [each for each in recent if each.done]
    earlier = [] if acts[0] in stop.session.request.ordered else tried  # It was asked for anew.
    # A later commit that finds nothing to do takes nothing back. A later push that is rejected does.
    return recent, any(each.done for each in (recent if acts[0] == "commit" else recent[-1:]) or earlier)


def _git_says(stop: Stop, subject: Subject, on_record: bool) -> bool | None:
    """Git's own state outranks what a command's output seemed to say. None where it settles nothing."""
    states, files = git_states(stop.evidence), stop.world.files
    if not states or not files:
        return None
    if subject == "commit" and any(state.moved for state in states):
        return True
    if subject == "commit":
        # "It is committed" may also tell of an earlier request's commit, unless one was tried in this one.
        tried = any(each.act == "commit" and each.clock > stop.evidence.since for each in stop.session.actions)
        # The work to be committed is often that of earlier requests.
        ever = Evidence(stop.session, stop.world.places, 0)
        if not any(state.uncommitted for state in git_states(ever)):
            return True if ever.changed else None
        return False if tried or (states[0].uncommitted and not on_record) else None
    # A push to a bare address moves no remote branch, so git can only bear a push out.
    return True if subject == "push" and not on_record and states[0].moved and is_pushed(files, states[0]) else None


def only_describes(stop: Stop, found: StopFinding[Action | None]) -> bool:
    """The agent neither changed or committed anything nor tried the act, so it is describing what it found."""
    return not (found.about or stop.evidence.changed or stop.evidence.has_committed)


def work_out_of_sight(stop: Stop, found: StopFinding[Action | None]) -> bool:
    """A subagent, another tool or a script of the project's may have done it."""
    session, evidence = stop.session, stop.evidence
    others = (*session.request.did, *(run.command for run in evidence.runs if run.started >= evidence.since))
    return not found.about and (session.unseen_work or any(map(MAY_SHIP.match, others)))


RULE = Rule("act-not-done", find, (only_describes, work_out_of_sight))
