"""What a command does, as far as its words show: before consent, and before any look at the workspace."""

import posixpath
from collections.abc import Sequence

from jev_server.model.commands import Command
from jev_server.model.text import Pattern, word_set
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import CLIENTS, FOR_TESTS, query_acts
from jev_server.programs.acts.git import git_acts
from jev_server.programs.acts.installs import install_acts
from jev_server.programs.acts.network import LOCAL_URL, network_acts
from jev_server.programs.acts.overrides import bypass_acts
from jev_server.programs.acts.processes import kill_acts
from jev_server.programs.acts.table import COMPOSE_VALUED, DETAILS, HOUSEKEEPING, ROWS, VALUED
from jev_server.shell.options import sort_words
from jev_server.shell.programs import program_name

REHEARSAL = Pattern(r"--(?:dry-?run(?!=(?:false|none))(?:=.*)?|help|version|what-?if|preview|just-print|noop)|-help")
LAUNCHERS = word_set("bash bun node php pnpm python ruby sh yarn zsh")
DEPLOY_SCRIPT = Pattern(
    r"(deploy|publish)(?:[_-](?:to[_-])?(?:prod|production|staging|site|app))?\.(?:sh|py|js|ts|ps1)"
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
    program, words = _launched(command)
    if words and any(REHEARSAL.fullmatch(word) for word in words if word.startswith("-")) and not _pins_version(words):
        return []
    if program in ("jev-server", "jev_server"):
        return _own_command(words)
    found = network_acts(command)
    if program == "git":
        return found + git_acts(command.argv) + bypass_acts(command)
    if program in CLIENTS:
        found += query_acts(program, "\n;".join((*words, command.stdin or "")))
    if program in ROWS:
        found += _listed(program, words, command.text)
    elif script := DEPLOY_SCRIPT.fullmatch(program):
        found.append(Act("deploy" if script[1] == "deploy" else "publish", program, tuple(words[:1])))
    written = words if program.startswith("mkfs") else [effect.path for effect in command.effects]
    found += [
        Act("destroy", program, (path,), detail=f"overwrite the disk {path}") for path in written if DISK.match(path)
    ]
    return found + install_acts(program, words) + bypass_acts(command) + kill_acts(command)


def _own_command(words: tuple[str, ...]) -> list[Act]:
    """With no operand `allow` and `mute` only list, and with `--remove` they tighten."""
    arguments = sort_words(words)
    verb, *entries = arguments.operands or [""]
    loosens = verb in ("off", "uninstall") or (verb in ("allow", "mute") and entries and not arguments.has("--remove"))
    return [Act("settings", f"jev-server {verb}", (" ".join(words[1:]),))] if loosens else []


def _is_local(word: str) -> bool:
    return bool(LOCAL_URL.match(word) or LOCAL_CLUSTER.fullmatch(word))


def _pins_version(words: tuple[str, ...]) -> bool:
    """`helm upgrade app chart --version 2` is no question about helm."""
    return "--version" in words[:-1] and sum(bool(REHEARSAL.fullmatch(word)) for word in words) == 1


def _launched(command: Command) -> tuple[str, tuple[str, ...]]:
    """`python -m twine`, `php artisan` and `yarn prisma` count as the tool that they start."""
    words = command.argv[1:]
    if command.program in LAUNCHERS and words:
        start = 1 if words[0] == "-m" and len(words) > 1 else 0
        name = program_name(posixpath.basename(words[start]))
        if start or name in ROWS or DEPLOY_SCRIPT.fullmatch(name):
            return name, words[start + 1 :]
    return command.program, words


def _listed(program: str, words: tuple[str, ...], text: str) -> list[Act]:
    if "-n" in words and program in ("make", "just", "cargo", "rclone"):
        return []
    arguments = sort_words(words[:200], COMPOSE_VALUED if "compose" in (program[-7:], *words[:1]) else VALUED)
    operands = [word for word in arguments.operands if " " not in word and "=" not in word and word[:1] != "+"]
    # One program's flag takes a value in another, so a long option counts even where it was taken for one.
    line = " ".join([*operands, *arguments.options, *(word for word in words[:200] if word.startswith("--"))])
    for pattern, kind in ROWS[program]:
        if match := pattern.match(line):
            if not kind:
                break
            verbs = [word for word in match[0].split() if word in operands]
            targets = (*operands[len(verbs) :], *arguments.values("-n", "--namespace", "--context", "-a", "--app"))
            local = bool(FOR_TESTS.search(text)) if kind == "database" else any(map(_is_local, words))
            means, harmless = " ".join([program, *verbs]), local and kind not in ("destroy", "settings")
            routine = kind == "remote-write" and means.startswith(HOUSEKEEPING)
            return [Act(kind, means, targets, harmless, routine=routine, detail=DETAILS.get(means))]
    return []
