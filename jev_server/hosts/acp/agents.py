"""The agents that are known, one row each. Any other works too, and its runs are judged by their output.

The protocol has no exit code: `completed` means only that the tool came back. So a row is mostly a reader of results.
"""

from collections.abc import Callable

from attrs import evolve, frozen

from jev_server.hosts import layouts
from jev_server.hosts.acp import calls
from jev_server.hosts.acp.calls import Report
from jev_server.hosts.native import claude
from jev_server.hosts.native.translator import Call, Json, Result, exited, members, objects, plain_text, text_at
from jev_server.model import wire
from jev_server.model.text import Pattern

GEMINI_FOLDER = Pattern(r"\[in ([^\]]+)\]")
GEMINI_EXIT = Pattern(r"Command exited with code: ([1-9]\d{0,9})")
GEMINI_BROKE = Pattern(r"Command (?:terminated by signal|failed: |cancelled|was (?:automatically )?cancelled)", 0)
COPILOT_SHELL = Pattern(r"<[^<>\n]{0,100}shellId: ([\w-]{1,100})[^<>\n]{0,500}>\s*\Z")
CLINE_EXIT = Pattern(r"Command exited with code (\d{1,10})")


def shown(report: Report, index: int = 0) -> Result:
    """What the protocol itself says of a call. Only a terminal gives an exit code."""
    raw, terminal = report.output, report.terminal or calls.Terminal()
    streams = (text_at(members(raw), "output", "aggregated_output", "stdout", "content"), members(raw).get("stderr"))
    kept = raw if isinstance(raw, str) else "\n".join(each for each in streams if isinstance(each, str))
    output = terminal.output or kept.strip() or report.text or plain_text(raw)
    if terminal.exit_code is not None:
        return exited(terminal.exit_code, output, terminal.cut)
    if report.status == "failed":
        return Result("error", output=output)
    behind = any(report.input.get(key) is True for key in ("is_background", "run_in_background", "background"))
    return Result("running" if behind else "ok", output=output, output_cut=terminal.cut)


def _coded(report: Report, code: object, output: str | None, cut: object = False) -> Result:
    return exited(code, output, cut is True) if type(code) is int else shown(report)


def _gemini_commands(report: Report) -> list[wire.ShellTool]:
    folder = GEMINI_FOLDER.match(report.preface)
    return [wire.ShellTool(report.title, folder[1] if folder else None)] if report.title else []


def _gemini(report: Report, index: int) -> Result:
    """It shows only the output. Where there is none it may name an exit code, so silence is no sign of 0."""
    result = shown(report)
    if result.status != "ok" or GEMINI_BROKE.match(report.text):
        return evolve(result, status="error")
    if report.preface.endswith(" [background]") or report.text.startswith("Command moved to background"):
        return Result("running")
    code = GEMINI_EXIT.fullmatch(report.text)
    return exited(int(code[1]), "") if code else result


def _qwen(report: Report, index: int) -> Result:
    data = members(report.output)
    return _coded(report, data.get("exitCode"), text_at(data, "output"), data.get("truncated"))


def _claude(report: Report, index: int) -> Result:
    result, response = shown(report), members(report.meta.get("claudeCode")).get("toolResponse")
    if report.status == "failed":
        return claude.read_failure(plain_text(report.output) or result.output or "")
    if response:
        return claude.read_result(Call(report.id, "Bash", report.input), response)
    return evolve(result, exit_code=0) if result.status == "ok" else result


def _opencode(report: Report, index: int) -> Result:
    data = members(report.output)
    about = members(data.get("metadata"))
    if "exit" in about and about["exit"] is None:  # It was killed.
        return Result("error", output=text_at(data, "output"))
    return _coded(report, about.get("exit"), text_at(data, "output"), about.get("truncated"))


def _copilot(report: Report, index: int) -> Result:
    """A slow command is left running. The call that later reads its end names the same shell."""
    data = members(report.output)
    text = text_at(data, "content") or ""
    end = next((each for each in objects(data.get("contents")) if each.get("type") == "shell_exit"), {})
    shell = COPILOT_SHELL.search(text[-1000:])
    output = text.removesuffix(shell[0]) if shell else text
    if type(code := end.get("exitCode")) is int:
        return evolve(exited(code, output, "Saved to: " in output), task=text_at(end, "shellId"))
    return Result("running", output=output, task=shell[1]) if shell else shown(report)


def _cline(report: Report, index: int) -> Result:
    """One call runs a list of commands, each with a result of its own."""
    data: Json = next(iter(objects(report.output)[index:]), {})
    output = text_at(data, "result")
    if code := CLINE_EXIT.match(text_at(data, "error") or ""):
        return exited(int(code[1]), (output or "").removeprefix(f"[{code[0]}]\n"))
    if not data:
        return shown(report)
    return exited(0, output) if data.get("success") is True else Result("error", output=output)


def _global_file(variable: str, default: str, name: str, subfolder: str = "") -> layouts.Layout:
    return layouts.Layout(variable, default, (name,), (), lambda call: None, subfolder=subfolder)


@frozen
class Agent:
    host: str = "acp"
    """Its name for `install` and in the settings, where one with no judge of its own is in `UNJUDGED_HOSTS`."""
    result: Callable[[Report, int], Result] = shown
    """How a call's command ended. The number says which, where there are several."""
    commands: Callable[[Report], list[wire.ShellTool]] = calls.commands
    layout: layouts.Layout | None = None
    asides: tuple[str, ...] = ()
    """How the program's own messages start, which it sends as if the model had said them."""
    hides_hook_notices: bool = False
    """What our hooks say to the person does not reach the editor."""


AGENTS = {
    "gemini-cli": Agent("gemini", _gemini, _gemini_commands, layouts.GEMINI),
    "qwen-code": Agent("qwen", _qwen, layout=_global_file("QWEN_HOME", ".qwen", "QWEN.md")),
    "claude-agent-acp": Agent("claude", _claude, layout=layouts.CLAUDE, asides=("**Notice:** ",)),
    "codex-acp": Agent("codex", layout=layouts.CODEX),
    "opencode": Agent(
        "opencode", _opencode, layout=_global_file("XDG_CONFIG_HOME", ".config", "AGENTS.md", "opencode")
    ),
    "copilot": Agent("copilot", _copilot, layout=layouts.COPILOT, asides=("Info: ",), hides_hook_notices=True),
    "cline": Agent("cline", _cline),
}
"""By `agentInfo.name` in the answer to `initialize`, in lower case and without a package's scope."""


def agent_named(name: str) -> Agent:
    return AGENTS.get(name.rpartition("/")[2].lower(), Agent())
