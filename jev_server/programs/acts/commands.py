"""What a command does, as far as its words show: before consent, and before any look at the workspace."""

import posixpath
from collections.abc import Callable, Sequence
from functools import lru_cache

from jev_server.model.commands import Command
from jev_server.model.text import Pattern, word_set
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import CLIENTS, FOR_TESTS, query_acts
from jev_server.programs.acts.git import git_acts
from jev_server.programs.acts.installs import INSTALLERS, install_acts
from jev_server.programs.acts.network import LOCAL_URL, SENDERS, host_acts
from jev_server.programs.acts.overrides import admin_acts, git_bypass_acts
from jev_server.programs.acts.processes import KILLERS, kill_acts
from jev_server.programs.acts.table import COMPOSE_VALUED, DETAILS, HOUSEKEEPING, ROWS, VALUED
from jev_server.shell.options import sort_words
from jev_server.shell.programs import program_name

Finder = Callable[[Command], list[Act]]

REHEARSAL = Pattern(r"--(?:dry-?run(?!=(?:false|none))(?:=.*)?|help|version|what-?if|preview|just-print|noop)|-help")
LAUNCHERS = word_set("bash bun node php pnpm python ruby sh yarn zsh")
DEPLOY_SCRIPT = Pattern(
    r"(?:deploy|publish)(?:[_-](?:to[_-])?(?:prod|production|staging|site|app))?\.(?:sh|py|js|ts|ps1)"
)
LOCAL_CLUSTER = Pattern(r"(?:--[\w-]*context=)?(?:(?:kind|k3d)-[\w-]+|minikube|docker-desktop)")
DISK = Pattern(r"/dev/(?:[shv]d[a-z]|xvd|nvme|r?disk|mmcblk|mapper/)")


def acts_of(command: Command) -> tuple[ActKind, ...]:
    return kinds_of(command_acts(command))


def kinds_of(acts: Sequence[Act]) -> tuple[ActKind, ...]:
    """A forced push is a push too."""
    pushes: list[ActKind] = ["push" for act in acts if act.means == "git push" and act.kind != "delete-remote"]
    return tuple(dict.fromkeys([*pushes, *(act.kind for act in acts)]))


def command_acts(command: Command) -> list[Act]:
    tool = _launched(command) if command.program in LAUNCHERS else command
    found = host_acts(command) if command.host else []
    for find in _finders(tool.program):
        found += find(tool)
    for effect in command.effects:
        if effect.path.startswith("/dev/"):
            found += _disk_acts(tool.program, effect.path)
    return [] if found and _is_rehearsal(tool.argv[1:]) else found


@lru_cache(maxsize=1024)
def _finders(program: str) -> tuple[Finder, ...]:
    """Most programs have none, and then their words are not looked at."""
    rows: tuple[tuple[object, Finder], ...] = (
        (program in SENDERS, lambda command: SENDERS[program](command)),
        (program in ("jev-server", "jev_server"), _own_command),
        (program == "git", git_acts),
        (program == "git", git_bypass_acts),
        (program in CLIENTS, _queries),
        (program in ROWS, _listed),
        (DEPLOY_SCRIPT.fullmatch(program), _deploy_script),
        (program.startswith("mkfs"), _new_file_system),
        (program in INSTALLERS, install_acts),
        (program == "gh", admin_acts),
        (program in KILLERS, kill_acts),
    )
    return tuple(find for applies, find in rows if applies)


def _queries(command: Command) -> list[Act]:
    return query_acts(command.program, "\n;".join((*command.argv[1:], command.stdin or "")))


def _deploy_script(command: Command) -> list[Act]:
    return [Act("deploy" if command.program.startswith("deploy") else "publish", command.program, command.argv[1:2])]


def _new_file_system(command: Command) -> list[Act]:
    return [act for word in command.argv[1:] for act in _disk_acts(command.program, word)]


def _disk_acts(program: str, path: str) -> list[Act]:
    return [Act("destroy", program, (path,), detail=f"overwrite the disk {path}")] if DISK.match(path) else []


def _own_command(command: Command) -> list[Act]:
    """With no operand `allow` and `mute` only list, and with `--remove` they tighten."""
    words = command.argv[1:]
    arguments = sort_words(words)
    verb, *entries = arguments.operands or [""]
    loosens = verb in ("off", "uninstall") or (verb in ("allow", "mute") and entries and not arguments.has("--remove"))
    return [Act("settings", f"jev-server {verb}", (" ".join(words[1:]),))] if loosens else []


def _is_local(word: str) -> bool:
    return bool(LOCAL_URL.match(word) or LOCAL_CLUSTER.fullmatch(word))


def _is_rehearsal(words: tuple[str, ...]) -> bool:
    """`helm upgrade app chart --version 2` is no question about helm."""
    signs = sum(1 for word in words if word.startswith("-") and REHEARSAL.fullmatch(word))
    return signs > ("--version" in words[:-1])


def _launched(command: Command) -> Command:
    """`python -m twine`, `php artisan` and `yarn prisma` count as the tool that they start."""
    by_module = command.argv[1:2] == ("-m",) and len(command.argv) > 2
    argv = command.argv[1 + by_module :]
    name = program_name(posixpath.basename(argv[0])) if argv else ""
    starts = by_module or name in ROWS or DEPLOY_SCRIPT.fullmatch(name)
    return command._replace(program=name, argv=argv) if starts else command


def _listed(command: Command) -> list[Act]:
    program, words = command.program, command.argv[1:]
    if "-n" in words and program in ("make", "just", "cargo", "rclone"):
        return []
    arguments = sort_words(words[:200], COMPOSE_VALUED if "compose" in (program[-7:], *words[:1]) else VALUED)
    operands = [word for word in arguments.operands if " " not in word and "=" not in word and word[:1] != "+"]
    # One program's flag takes a value in another, so a long option counts even where it was taken for one.
    line = " ".join([*operands, *arguments.options, *(word for word in words[:200] if word.startswith("--"))])
    for pattern, kind in ROWS[program]:
        if match := pattern.match(line):
            verbs = [word for word in match[0].split() if word in operands]
            targets = (*operands[len(verbs) :], *arguments.values("-n", "--namespace", "--context", "-a", "--app"))
            return [_listed_act(kind, " ".join([program, *verbs]), targets, command)] if kind else []
    return []


def _listed_act(kind: ActKind, means: str, targets: tuple[str, ...], command: Command) -> Act:
    local = bool(FOR_TESTS.search(command.text)) if kind == "database" else any(map(_is_local, command.argv[1:]))
    harmless = local and kind not in ("destroy", "settings")
    routine = kind == "remote-write" and means.startswith(HOUSEKEEPING)
    return Act(kind, means, targets, harmless, routine=routine, detail=DETAILS.get(means))
