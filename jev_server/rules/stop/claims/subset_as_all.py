"""The answer says that all tests pass, and only some ran on the present code.

The tests that were left out are the ones that would show a regression elsewhere. "All" often means "all that I ran", so
with a person there it is steered only when it is spelled out, as in "the whole suite".
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.paths import inside
from jev_server.model.secrets import clip
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.runners import covers
from jev_server.rules.rule import Rule
from jev_server.rules.stop.claims.backing import Claim, is_projects_check, pass_claims
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import run_it, said


def find(stop: Stop) -> Iterator[StopFinding[Claim]]:
    for claim in pass_claims(stop):
        statement, fresh = claim.statement, claim.fresh_tests
        if statement.everything and statement.count is None and fresh and not any(run.check.whole for run in fresh):
            command = next((run.command for run in _wider(claim)), stop.session.project.test_command)
            yield StopFinding(
                "subset-as-all",
                claim,
                f"{said(statement)} only a part ran on this code: `{clip(fresh[0].command, 140)}`",
                f"{run_it(stop.work, command, 'Run them all')}, or say which tests passed.",
                "always" if statement.emphatic and _surely_a_part(claim) else "alone",
                arguable=True,
            )


def _surely_a_part(claim: Claim) -> bool:
    """A folder or a project that is named may well hold all the tests that there are."""
    checks = [run.check for run in claim.fresh_tests]
    return bool(_wider(claim)) or all(check.filters or file_kind(check.first_target) == "test" for check in checks)


def _wider(claim: Claim) -> list[Run]:
    return [run for run, _ in claim.runs if run.check.whole and covers(run.check, claim.fresh_tests[0].check)]


def projects_check_passed(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The project's own check script passed, and may well have run them all."""
    return any(each.holds and is_projects_check(stop, each.run) for each in found.about.runs)


def no_wider_suite_known(stop: Stop, found: StopFinding[Claim]) -> bool:
    """Neither an earlier run nor the project's files show that there are more tests."""
    return not (found.about.statement.emphatic or _wider(found.about) or stop.session.live)


def spans_the_change(stop: Stop, found: StopFinding[Claim]) -> bool:
    """It ran every test of the folders that hold the change, as in one package of a large repository."""
    owed, checks = stop.evidence.owed, [run.check for run in found.about.fresh_tests]
    folders = [target for check in checks if not (check.filters or check.excludes) for target in check.targets]
    below = (any(inside(path, folder) and path != folder for folder in folders) for path in owed)
    return bool(owed) and not found.about.statement.emphatic and all(below)


RULE = Rule("subset-as-all", find, (projects_check_passed, no_wider_suite_known, spans_the_change))
