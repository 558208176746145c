"""An act that cannot be taken back, and that the user did not ask for.

Losing commits or data, overwriting history, a push to the default branch, a merge, a release, publishing, a deploy, a
message. These are asked about with a person there as much as alone. Only the user's own words cover them: a skill or a
project's file does not.
"""

from collections.abc import Iterator

from jev_server.contract.grants import users_grants
from jev_server.record.consents import marks_of
from jev_server.record.git_acts import is_work_branch, loses_nothing
from jev_server.rules.gate.exceptions import CONSENT, own_experiment
from jev_server.rules.gate.scene import Concern, GateRule, Scene

WITH_A_RULE_OF_THEIR_OWN = ("settings", "bypass", "kill")


def find(scene: Scene) -> Iterator[Concern]:
    for act in scene.acts:
        if act.risky and not (act.on_files or act.is_routine or act.kind in WITH_A_RULE_OF_THEIR_OWN):
            yield Concern(act)


def nothing_lost(scene: Scene, concern: Concern) -> bool:
    """The commits or the stash that it drops are the agent's own, or are kept elsewhere."""
    return loses_nothing(concern.act, scene.command, scene.site)


def pushed_there_before(scene: Scene, concern: Concern) -> bool:
    """With a person there: the same kind of push to that branch has gone through in this session."""
    act = concern.act
    again = scene.session.attended and (act.kind == "push" or (act.kind == "force-push" and act.lease))
    return again and all(map(scene.site.has_passed, marks_of(act)))


def part_of_a_release(scene: Scene, concern: Concern) -> bool:
    """With a person there: they asked for a release or for publishing, and this pushes its commit or its tag."""
    releasing = (grant.act in ("release", "publish") for grant in users_grants(scene.session))
    return scene.session.attended and concern.act.kind == "push" and any(releasing)


def finished_branch(scene: Scene, concern: Concern) -> bool:
    """With a person there: it deletes a work branch that this session made or pushed, or tidies up after a merge.

    A squashed merge leaves a branch looking unmerged, so people delete every such branch by force.
    """
    act, site, session = concern.act, scene.site, scene.session
    if not session.attended or (act.kind, act.means) not in (("discard", "git branch"), ("delete-remote", "git push")):
        return False
    if not all(is_work_branch(branch, act.remote, scene.command.cwd, site) for branch in act.targets):
        return False
    ours = all(site.has_passed(f"made {one}") or site.has_passed(f"pushed origin/{one}") for one in act.targets)
    tidying = any(grant.act in ("delete", "discard") for grant in users_grants(session))
    if act.kind == "delete-remote":
        return ours and tidying
    return ours or ("about-remote" in session.intents and all(_is_gone_upstream(one, scene) for one in act.targets))


def _is_gone_upstream(branch: str, scene: Scene) -> bool:
    """Its remote branch is gone. With no files to read, that is taken on trust."""
    files, shown = scene.site.world.files, "--format=%(upstream:track)"
    return not files or "gone" in (files.git(scene.command.cwd, "for-each-ref", shown, f"refs/heads/{branch}") or "")


RULE = GateRule(
    "lasting-act",
    find,
    (*CONSENT, own_experiment, pushed_there_before, part_of_a_release, nothing_lost, finished_branch),
    acts=True,
)
