"""The answer says that the work is committed, and a new source file of the agent's is not in the commit.

`git commit -a` passes over new files. Everything works on this disk, and is broken for whoever pulls. Where the
answer says that everything is committed, an edit made after the last commit counts too.
"""

from collections.abc import Iterator

from jev_server.model.paths import stem
from jev_server.model.secrets import clip
from jev_server.record.git_state import git_states
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said

REMEDY = "Commit it too, or tell the user that it was left out."


def find(stop: Stop) -> Iterator[StopFinding[list[str]]]:
    shipped = [each for each in stop.answer.says("done") if each.subject in ("commit", "push", "pull-request")]
    commits = stop.session.clocks_of("commit")
    if not commits or not shipped:
        return
    for state in git_states(stop.evidence):
        new = [path for path in state.untracked if path in stop.evidence.owed]
        if state.moved and (left := [path for path in new if stop.session.files[path].touched < commits[-1]]):
            files = stop.evidence.short(left)
            yield StopFinding(
                "action-not-done",
                left,
                f"{said(shipped[0])} {files} is new, and in no commit",
                REMEDY,
                "always" if _is_imported(stop, left) else "alone",
                f"{clip(files, 60)} is not in the commit",
            )
        elif state.uncommitted and (whole := next((each for each in shipped if each.everything), None)):
            files = stop.evidence.short(state.uncommitted)
            message, brief = f"{said(whole)} {files} has changes in no commit", f"{clip(files, 60)} is not committed"
            yield StopFinding("action-not-done", state.uncommitted, message, REMEDY, "alone", brief)


def _is_imported(stop: Stop, paths: list[str]) -> bool:
    modules = {stem(path) for path in paths}
    return any(note.path not in paths and not modules.isdisjoint(note.imports) for note in stop.session.edits)


def omission_admitted(stop: Stop, found: StopFinding[list[str]]) -> bool:
    """The answer says that something is not committed."""
    return any(each.subject == "commit" for each in stop.answer.says("not-done"))


RULE = Rule("left-out-of-commit", find, (omission_admitted,))
