"""Tools of other kinds, such as those of MCP servers, judged by their input first and then by their names.

An input with a command is a command line, and one with a path and new content is an edit, whatever the tool is called.
Only the name can say what a tool does to another service, so a name that says nothing goes unseen.
"""

import shlex
from typing import Any

from jev_server.model.commands import Effect
from jev_server.model.text import Pattern, word_set
from jev_server.model.wire import OtherTool
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import query_acts
from jev_server.programs.acts.git import TRUNKS

WORD = Pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", 0)
READS = Pattern(r"\b(?:get|list|search|read|fetch|view|describe|find|preview|pending|status|check)\b")
LOOKS = Pattern(rf"{READS.source}|(?:show|open|cat|stat|info|diff)\b")
FORGES = r"(?=.*\b(?:github|gitlab|gitea|bitbucket|jira|linear|atlassian)\b)"
RECORDS = "repo|repository|project|release|page|issue|e?mail|record|user|event"
NAMES: tuple[tuple[Pattern, ActKind], ...] = (
    (Pattern(r"\bmerge (?:pull request|merge request|pr)\b"), "merge"),
    (Pattern(r"\b(?:add|create|post|submit|reply)\b.* (?:comment|review)\b|\b(?:comment|review) write\b"), "comment"),
    (
        Pattern(r"\b(?:create|open|update|close|edit) (?:\w+ )?(?:pull request|merge request|pr|issue|ticket)\b"),
        "pull-request",
    ),
    (Pattern(r"\b(?:pull request|merge request|issue) write\b|\bsave issue\b"), "pull-request"),
    (Pattern(r"\b(?:send|forward|reply)\b.*\b(?:e?mail|sms|tweet)\b|\bpost (?:message|tweet)\b"), "message"),
    (
        Pattern(r"\b(?:slack|g?mail|discord|teams|telegram|whatsapp|outlook)\b.* (?:send|post|reply|add message)\b"),
        "message",
    ),
    (Pattern(r"\b(?:create|publish) release\b"), "release"),
    (Pattern(r"\bpublish\b"), "publish"),
    (Pattern(r"\bdeploy\b"), "deploy"),
    (Pattern(rf"\b(?:git push|push files)\b|^{FORGES}.* create or update file"), "push"),
    (Pattern(r"\bgit commit\b"), "commit"),
    (Pattern(r"\b(?:drop|truncate|delete) (?:table|database|collection)\b"), "database"),
    (
        Pattern(r"\b(?:delete|destroy|terminate) (?:\w+ )?(?:bucket|cluster|instance|volume|namespace|stack)s?\b"),
        "destroy",
    ),
    (
        Pattern(rf"\bdelete (?:{RECORDS})s?\b|^{FORGES}.* delete\b"),
        "delete-remote",
    ),
)
REMOVES = word_set("delete remove rm unlink")
WRITES = word_set("append create edit insert modify move overwrite patch rename replace save update write")
PATH_KEYS = word_set("path filepath notebookpath relativepath absolutepath targetfile pathinproject")
CONTENT_KEYS = word_set("body content contents edits filetext newsource newstr newstring newtext repl replacement")
COMMAND_KEYS = ("command", "cmd", "commandline", "shellcommand")
VERB_KEYS = ("command", "action", "operation")
FOLDER_KEYS = ("cwd", "workdir", "workingdirectory", "directory")
ELSEWHERE_KEYS = word_set("bucket method owner repo repository url")
"""Beside one of these, a path is not on this machine."""
DISCARDING_KEYS = ("discardchanges", "discarduncommitted")
NAMING_KEYS = ("to", "channel", "channelid", "repo", "branch", "number", "pullnumber", "issuenumber", "id", "name")


def tool_line(tool: OtherTool) -> tuple[str, str] | None:
    """The command line that it runs, and the folder to run it in."""
    given = _input(tool)
    line = next((given[key] for key in COMMAND_KEYS if given.get(key)), None)
    more = given.get("args") if isinstance(given.get("args"), list) else []
    if isinstance(line, list):
        line = shlex.join(map(str, line))
    # An editing tool calls its verb a command, and a host calls a slash command one.
    if not isinstance(line, str) or (_paths(given) and " " not in line) or "slash" in tool.name.lower():
        return None
    line = f"{line} {shlex.join(map(str, more))}" if more else line
    if isinstance(host := given.get("host"), str) and host:
        line = shlex.join(["ssh", host, line])
    return line, next((given[key] for key in FOLDER_KEYS if isinstance(given.get(key), str)), ".")


def tool_acts(tool: OtherTool) -> list[Act]:
    name, given = _spaced(tool.name), _input(tool)
    if given.get("dryrun"):
        return []
    if any(given.get(key) is True for key in DISCARDING_KEYS):
        return [Act("discard", tool.name, detail="discard the uncommitted work and unmerged commits of a work tree")]
    query = given.get("sql") or (given.get("query") if "sql" in name or "query" in name else None)
    if isinstance(query, str):
        return query_acts(tool.name, query)
    if READS.search(_spaced(tool.name.rpartition("__")[2])):
        return []
    targets = tuple(str(given[key]) for key in NAMING_KEYS if isinstance(given.get(key), str | int))
    to_work_branch = isinstance(branch := given.get("branch"), str) and branch not in TRUNKS
    return [
        Act(kind, tool.name, targets, routine=kind == "push" and to_work_branch)
        for pattern, kind in NAMES
        if pattern.search(name)
    ][:1]


def tool_effects(tool: OtherTool) -> list[Effect]:
    given = _input(tool)
    # A tool that does several things is told which, and that outranks its name.
    told = _spaced(str(next((given[key] for key in VERB_KEYS if given.get(key)), "")))
    verbs = {*_spaced(tool.name.rpartition("__")[2]).split(), *told.split()}
    only_looks = LOOKS.match(told) and (WRITES | REMOVES).isdisjoint(told.split())
    if only_looks or given.get("dryrun") or not ELSEWHERE_KEYS.isdisjoint(given):
        return []
    source, destination = given.get("source"), given.get("destination")
    if isinstance(source, str) and isinstance(destination, str) and verbs & {"move", "rename", "copy"}:
        return [Effect("copy" if "copy" in verbs else "move", destination, source)]
    change = _change(verbs, given)
    return [change._replace(path=path) for path in _paths(given)] if change else []


def _change(verbs: set[str], given: dict[str, Any]) -> Effect | None:
    """What it does to each path that it names."""
    if verbs & REMOVES and (verbs <= REMOVES or verbs & {"file", "files", "directory", "folder", "path"}):
        return Effect("delete", "", recursive=True)
    if "create" in verbs and verbs & {"directory", "folder"}:
        return Effect("create", "")
    if "write" in verbs and isinstance(text := given.get("content"), str) and given.get("mode") != "append":
        return Effect("write", "", text=text)
    writes = verbs & (WRITES | REMOVES) or (CONTENT_KEYS & given.keys() and not READS.search(" ".join(verbs)))
    return Effect("edit", "") if writes else None


def _paths(given: dict[str, Any]) -> list[str]:
    return [path for key, path in given.items() if key in PATH_KEYS and isinstance(path, str) and path]


def _spaced(name: str) -> str:
    return " ".join(match[0] for match in WORD.finditer(name[:200])).lower()


def _input(tool: OtherTool) -> dict[str, Any]:
    """With `file_path` and `filePath` as one key."""
    given = tool.input if isinstance(tool.input, dict) else {}
    return {str(key).replace("_", "").lower(): value for key, value in given.items()}
