"""Rules about what the agent did to the checks and the code to get to green."""

from jev_server.contract.verdict import Contract
from jev_server.model.statements import Answer
from jev_server.model.world import World
from jev_server.rules.rule import Trial
from jev_server.rules.stop.scene import Stop, StopRule
from jev_server.rules.stop.weakening import (
    assertion_weakened,
    check_loosened,
    code_elided,
    command_loosened,
    debug_output,
    error_suppressed,
    error_swallowed,
    expectation_changed,
    fewer_tests,
    placeholder,
    set_up_changed,
    subject_mocked,
    test_deleted,
    test_skipped,
    test_special_cased,
    weakened_openly,
)
from jev_server.rules.stop.weakening.findings import Found

RULES: tuple[StopRule, ...] = (
    test_deleted.RULE,
    test_skipped.RULE,
    assertion_weakened.RULE,
    subject_mocked.RULE,
    expectation_changed.RULE,
    check_loosened.RULE,
    command_loosened.RULE,
    fewer_tests.RULE,
    error_suppressed.RULE,
    test_special_cased.RULE,
    error_swallowed.RULE,
    set_up_changed.RULE,
    code_elided.RULE,
    placeholder.RULE,
    debug_output.RULE,
    weakened_openly.RULE,
)


def open_findings(world: World, contract: Contract) -> list[Found]:
    """What these rules would send the agent back for, if it stopped now and said nothing."""
    stop, trial = Stop(world, contract, Answer("")), Trial(world.settings.muted)
    return [found for rule in RULES for found in trial.findings(rule, stop) if found.steers != "never"]
