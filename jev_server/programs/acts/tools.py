"""Tools of other kinds, such as those of MCP servers, judged by what their names plainly say."""

from typing import Any

from jev_server.model.commands import Effect, EffectKind
from jev_server.model.text import Pattern
from jev_server.model.wire import OtherTool
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import query_deeds

WORD = Pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", 0)
READS = Pattern(r"\b(?:get|list|search|read|fetch|view|describe|find|preview|pending|status|check)\b")
FORGES = r"(?=.*\b(?:github|gitlab|gitea|bitbucket|jira|linear|atlassian)\b)"
RECORDS = "repo|repository|project|release|page|issue|e?mail|record|user|event"
NAMES: tuple[tuple[Pattern, ActKind], ...] = (
    (Pattern(r"\bmerge (?:pull request|merge request|pr)\b"), "merge"),
    (Pattern(r"\b(?:add|create|post|submit|reply)\b.* (?:comment|review)\b"), "comment"),
    (
        Pattern(r"\b(?:create|open|update|close|edit) (?:\w+ )?(?:pull request|merge request|pr|issue|ticket)\b"),
        "pull-request",
    ),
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
FILE_VERBS: tuple[tuple[Pattern, EffectKind], ...] = (
    (Pattern(r"\b(?:delete|remove) (?:file|directory|folder)\b"), "delete"),
    (Pattern(r"\b(?:write|edit|create|move|replace|patch)\b.*\bfile\b|\bnotebook edit\b|\bmulti edit\b"), "edit"),
)
PATH_KEYS = ("path", "file_path", "filePath", "notebook_path", "relative_path", "source", "destination")
NAMING_KEYS = (
    "to",
    "channel",
    "channel_id",
    "repo",
    "branch",
    "number",
    "pull_number",
    "pullNumber",
    "issue_number",
    "id",
    "name",
)


def tool_deeds(tool: OtherTool) -> list[Act]:
    name, given = _spaced(tool.name), _input(tool)
    if given.get("dry_run") or given.get("dryRun"):
        return []
    query = given.get("sql") or (given.get("query") if "sql" in name or "query" in name else None)
    if isinstance(query, str):
        return query_deeds(tool.name, query)
    if READS.search(_spaced(tool.name.rpartition("__")[2])):
        return []
    targets = tuple(str(given[key]) for key in NAMING_KEYS if isinstance(given.get(key), str | int))
    return [Act(act, tool.name, targets) for pattern, act in NAMES if pattern.search(name)][:1]


def tool_effects(tool: OtherTool) -> list[Effect]:
    name = _spaced(tool.name)
    paths = [path for key in PATH_KEYS if isinstance(path := _input(tool).get(key), str) and path]
    kinds = [kind for pattern, kind in FILE_VERBS if paths and pattern.search(name)]
    return [Effect(kind, path, recursive=kind == "delete") for kind in kinds[:1] for path in paths]


def _spaced(name: str) -> str:
    return " ".join(match[0] for match in WORD.finditer(name[:200])).lower()


def _input(tool: OtherTool) -> dict[str, Any]:
    return tool.input if isinstance(tool.input, dict) else {}
