"""The `host` provider: one call of the user's own Claude Code or Codex, with no tools, no hooks and no saved session.

The program logs in by itself, so its credentials are never read here. It runs in an empty folder, where it finds no
project's instructions, and gets the material on stdin.
"""

import asyncio
import json
import os
import shutil
import signal
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jev_server.judges.errors import BAD_KEY, NO_QUOTA, JudgeError, too_slow
from jev_server.judges.messages import document, read_verdict, verdict_schema
from jev_server.judges.usage import Judgment, Usage, read_usage
from jev_server.model.judging import GUARD, Question
from jev_server.model.text import Pattern
from jev_server.model.wire import JudgeOptions

TIMEOUT_MS = 45_000
"""Hosts give a hook a minute."""
# These tie a child to the session whose hook we serve.
PARENT = Pattern(
    r"CLAUDECODE|CLAUDE_(?:PROJECT_DIR|ENV_FILE|CODE_(?:ENTRYPOINT|SSE_PORT|SESSION_\w+))|CODEX_THREAD_ID", 0
)
CODEX_FEATURES = (
    "hooks",
    "shell_tool",
    "multi_agent",
    "goals",
    "view_image",
    "image_generation",
    "apps",
    "plugins",
    "sleep_tool",
)
CODEX_SETTINGS = ('web_search="disabled"', "project_doc_max_bytes=0", "skills.include_instructions=false", "notify=[]")
CAUSES = (
    (NO_QUOTA, "has no quota left"),
    (BAD_KEY, "did not get its key accepted"),
    (Pattern(r"not logged in|/login|\b401\b|unauthorized|authenticat"), "is not logged in"),
    (
        Pattern(r"unknown (?:option|feature)|unexpected argument"),
        "does not know an option that the judge needs: update it",
    ),
    (Pattern(r"model.{0,80}(?:not (?:found|exist|supported)|may not exist)"), "has no such model: check judge.model"),
)


class Program(NamedTuple):
    arguments: Callable[[Question, Path, Mapping[str, str]], list[str]]
    """It may put files in the folder."""
    read: Callable[[list[dict[str, Any]]], Judgment | None]
    """From the JSON lines that it printed."""


async def consult(
    question: Question, options: JudgeOptions, environment: Mapping[str, str], host: str | None
) -> Judgment:
    name, path = _find(environment, host)
    timeout_ms = options.timeout_ms or TIMEOUT_MS
    child = {key: value for key, value in environment.items() if not PARENT.fullmatch(key)} | {GUARD: "1"}
    try:
        with tempfile.TemporaryDirectory(prefix="jev-judge-", ignore_cleanup_errors=True) as folder:
            model = [f"--model={options.model}"] if options.model else []
            command = [path, *PROGRAMS[name].arguments(question, Path(folder), environment), *model]
            async with asyncio.timeout(timeout_ms / 1000):
                printed, errors = await _run(command, document(question), folder, child | {"PWD": folder})
    except TimeoutError:
        raise too_slow(name, timeout_ms) from None
    except OSError as error:
        raise JudgeError(f"{name} could not be started ({error.strerror})") from None
    if judgment := PROGRAMS[name].read(list(_objects(printed))):
        return judgment
    said = printed[-4000:] + errors[-4000:]
    cause = next((cause for pattern, cause in CAUSES if pattern.search(said)), "ended without a verdict")
    raise JudgeError(f"{name} {cause}")


def _find(environment: Mapping[str, str], host: str | None) -> tuple[str, str]:
    """A session is judged by its own host, so that its material goes to no further vendor."""
    names = [host] if host in PROGRAMS else list(PROGRAMS)
    for name in names:
        if path := shutil.which(name, path=environment.get("PATH", os.defpath)):
            return name, os.path.abspath(path)
    raise JudgeError(f"{' or '.join(names)} is not on the PATH")


async def _run(command: list[str], text: str, folder: str, environment: dict[str, str]) -> tuple[str, str]:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
    )
    try:
        printed, errors = await process.communicate(text.encode("utf-8", "replace"))
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            # The program is often a launcher, and its child would go on spending.
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
        raise
    return printed.decode(errors="replace"), errors.decode(errors="replace")


def _objects(printed: str) -> Iterator[dict[str, Any]]:
    for line in printed.split("\n"):
        with suppress(ValueError, RecursionError):
            data = json.loads(line)
            yield from (each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict))


def _claude_arguments(question: Question, folder: Path, environment: Mapping[str, str]) -> list[str]:
    return [
        *("-p", "--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"),
        *("--system-prompt", question.instructions, "--output-format", "json"),
        *("--json-schema", json.dumps(verdict_schema(question))),
    ]


def _read_claude(lines: list[dict[str, Any]]) -> Judgment | None:
    result = next((line for line in reversed(lines) if line.get("type") == "result"), None)
    if not result or result.get("is_error"):
        return None
    verdict = result.get("structured_output")
    answer = read_verdict(json.dumps(verdict) if verdict else str(result.get("result")))
    cached = (read_usage(result, f"cache_{how}_input_tokens", "") for how in ("creation", "read"))
    return Judgment(answer, sum(cached, read_usage(result, "input_tokens", "output_tokens")))


def _codex_arguments(question: Question, folder: Path, environment: Mapping[str, str]) -> list[str]:
    (rules := folder / "rules.md").write_text(question.instructions, "utf-8")
    (schema := folder / "schema.json").write_text(json.dumps(verdict_schema(question)), "utf-8")
    servers = ",".join(f"{_toml(name)}={{enabled=false}}" for name in _codex_servers(environment))
    settings = (*CODEX_SETTINGS, f"model_instructions_file={_toml(str(rules))}", f"mcp_servers={{{servers}}}")
    return [
        *("exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only", "--output-schema", str(schema)),
        *(word for feature in CODEX_FEATURES for word in ("-c", f"features.{feature}=false")),
        *(word for setting in settings for word in ("-c", setting)),
    ]


def _codex_servers(environment: Mapping[str, str]) -> list[str]:
    """The names of the user's tool servers. Codex has no one switch for them."""
    home = environment.get("CODEX_HOME") or Path(environment.get("HOME") or Path.home(), ".codex")
    try:
        return list(tomllib.loads(Path(home, "config.toml").read_text("utf-8-sig")).get("mcp_servers", ()))
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        raise JudgeError("the config.toml of codex cannot be read, so its tools cannot be turned off") from None


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _read_codex(lines: list[dict[str, Any]]) -> Judgment | None:
    text, usage = None, Usage()
    for line in lines:
        match line:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                text = said
            case {"type": "turn.completed"}:
                usage = read_usage(line, "input_tokens", "output_tokens")
            case {"type": "turn.failed"}:
                return None
    return None if text is None else Judgment(read_verdict(text), usage)


PROGRAMS = {"claude": Program(_claude_arguments, _read_claude), "codex": Program(_codex_arguments, _read_codex)}
