"""The hook hosts, one row each: which events they send, how they want to be answered, and what else they tell."""

import json
from collections.abc import Callable, Mapping

from attrs import frozen

from jev_server.hosts import allow_rules, answers, layouts
from jev_server.hosts.native.claude import CLAUDE
from jev_server.hosts.native.codex import CODEX
from jev_server.hosts.native.copilot import COPILOT
from jev_server.hosts.native.gemini import GEMINI
from jev_server.hosts.native.translator import Vocabulary
from jev_server.hosts.payloads import claude, codex, common, copilot, gemini
from jev_server.hosts.payloads.common import Hook, Reader


@frozen
class Dialect:
    vocabulary: Vocabulary
    layout: layouts.Layout
    events: Mapping[str, tuple[Reader, answers.Writer]]
    """By the host's names. `install` subscribes to these."""
    rule_files: tuple[allow_rules.RuleFiles, ...] = ()
    attended: Callable[[Hook], bool | None] = lambda hook: None
    """Whether a person reads along. None: the host cannot tell."""
    parent: Callable[[Hook], str | None] = lambda hook: None
    """The session that a new one was forked from."""
    users_runs: Reader = common.nothing
    """The commands that the user has run inside the host."""
    is_behind: Callable[[Hook], bool] | None = None
    """The host has not yet written what this event's reader needs."""
    unreported: common.Unreported | None = None
    """For a host that can be wired not to wait for the hook after a call."""
    printed: Callable[[answers.Answer], str] = json.dumps


DIALECTS = {
    "claude": Dialect(
        CLAUDE,
        layouts.CLAUDE,
        {
            "SessionStart": (claude.session_start, answers.constraints),
            "UserPromptSubmit": (claude.prompt, answers.briefing),
            "PreToolUse": (claude.before, answers.ask_or_deny),
            "PostToolUse": (common.after, answers.reminder),
            "PostToolUseFailure": (claude.failure, answers.reminder),
            "PostToolBatch": (claude.batch, answers.silent),
            "Stop": (claude.stop, answers.context_or_block),
            "SessionEnd": (common.nothing, answers.last_word),
        },
        allow_rules.CLAUDE,
        claude.attended,
        claude.parent,
        claude.users_runs,
        unreported=claude.unreported,
    ),
    "codex": Dialect(
        CODEX,
        layouts.CODEX,
        {
            "SessionStart": (common.nothing, answers.constraints),
            "UserPromptSubmit": (common.prompt, answers.briefing),
            "PreToolUse": (codex.before, answers.deny_in_specific),
            "PostToolUse": (codex.after, answers.reminder),
            "Stop": (codex.stop, answers.block),
        },
        allow_rules.CODEX,
        codex.attended,
        codex.parent,
        codex.users_runs,
        unreported=codex.unreported,
    ),
    "gemini": Dialect(
        GEMINI,
        layouts.GEMINI,
        {
            "BeforeAgent": (common.prompt, answers.briefing),
            "BeforeTool": (gemini.before, answers.deny_at_top),
            "AfterTool": (gemini.after, answers.reminder),
            "AfterAgent": (gemini.stop, answers.block),
        },
        allow_rules.GEMINI,
    ),
    "copilot": Dialect(
        COPILOT,
        layouts.COPILOT,
        {
            "UserPromptSubmit": (copilot.prompt, answers.briefing),
            "PreToolUse": (copilot.before, answers.ask_or_deny),
            "PostToolUse": (copilot.after, answers.reminder),
            "PostToolUseFailure": (copilot.failure, answers.reminder),
            "Stop": (copilot.stop, answers.block),
        },
        attended=copilot.attended,
        is_behind=copilot.is_behind,
        printed=answers.as_lines,
    ),
}
