"""A git command's words, and what it does to the work tree."""

import posixpath
from collections.abc import Sequence
from functools import lru_cache

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.text import Pattern, word_set
from jev_server.shell.options import Arguments, sort_words
from jev_server.shell.patches import patch_effects

GLOBAL_VALUED = word_set("-C -c --git-dir --work-tree --namespace")
VALUED = {
    "checkout": word_set("-b -B --orphan"),
    "worktree": word_set("-b -B --reason"),
    "switch": word_set("-c -C --create"),
    "restore": word_set("-s --source"),
    "clean": word_set("-e --exclude"),
    "stash": word_set("-m --message"),
    "commit": word_set("-m --message -F --file -C -c --author --date"),
    "merge": word_set("-m -s -X"),
    "tag": word_set("-m -F"),
    "push": word_set("-o --push-option --repo"),
    "clone": word_set("-b --branch --depth -o --origin -c --config --filter --reference -j"),
}
BRINGS_CONTENT = word_set("am bisect cherry-pick merge pull rebase revert")
# A branch may hold dots and slashes too, but seldom ends as a file name or a folder does.
LIKE_A_PATH = Pattern(r"^\.|[*]|/$|\.[a-z][a-z0-9]{0,5}$(?<!\.x)|^/|(?:^|/)(?:Makefile|Dockerfile)$")


def read_git(argv: tuple[str, ...]) -> tuple[str, Arguments]:
    """The subcommand and its arguments."""
    return _read(argv)[1:]


def git_folders(argv: tuple[str, ...]) -> list[str]:
    own = _read(argv)[0]
    return own.values("-C", "--work-tree") if own.options else []


def git_settings(argv: tuple[str, ...]) -> list[str]:
    """Those given with `-c`, in lower case."""
    return [setting.lower() for setting in _read(argv)[0].options.get("-c", ())]


@lru_cache(maxsize=1024)
def _read(argv: tuple[str, ...]) -> tuple[Arguments, str, Arguments]:
    """Git's own options first. The reader, the acts and the rules each ask about the same command."""
    own = sort_words(argv[1:], GLOBAL_VALUED, leading=True)
    verb, *words = own.operands or [""]
    return own, verb, sort_words(words, VALUED.get(verb, ()))


def git_effects(argv: tuple[str, ...], stdin: str | None) -> list[Effect]:
    """A command that works on the whole tree names its own folder."""
    verb, arguments = read_git(argv)
    operands, has = arguments.operands, arguments.has
    if has("--dry-run", "--help"):
        return []
    match verb:
        case "checkout" | "switch":
            return _checkout(verb, arguments)
        case "restore" if has("--worktree", "-W") or not has("--staged", "-S"):
            return _restored(operands, arguments.value("-s", "--source"))
        case "reset" if has("--hard"):
            return _restored(["."], next(iter(operands), None))
        case "read-tree" if has("-u") and has("--reset"):
            return _restored(["."], next(iter(operands), None))
        case "stash":
            return _stash(arguments)
        case "apply" if has("--apply") or not has("--check", "--stat", "--numstat", "--cached"):
            return patch_effects(stdin)
    return [Effect("checkout", ".")] if verb in BRINGS_CONTENT else _on_paths(verb, arguments)


def _on_paths(verb: str, arguments: Arguments) -> list[Effect]:
    has = arguments.has
    match verb, arguments.operands:
        case "clean", paths if not has("-n"):
            return [Effect("delete", posixpath.join(path, UNKNOWN), recursive=True) for path in paths or ["."]]
        case "rm", paths if not has("--cached", "-n"):
            return [Effect("delete", path, recursive=has("-r")) for path in paths]
        case "checkout-index", paths if has("-f", "--force") and not has("--prefix", "--temp"):
            return _restored(paths or ["."], None)
        case "mv", [source, path]:
            return [Effect("move", path, source)]
        case "clone", [url]:
            return [Effect("create", posixpath.basename(url.rstrip("/")).removesuffix(".git"), recursive=True)]
        case ("clone", [_, path, *_]) | ("worktree", ["add", path, *_]):
            return [Effect("create", path, recursive=True)]
        case "worktree", ["remove", path, *_] if has("-f", "--force"):
            return [Effect("delete", path, recursive=True)]
    return []


def reverted(diff: tuple[str, ...]) -> list[Effect]:
    """What is put back if this command's output is applied in reverse. A diff between commits holds no unsaved work."""
    verb, arguments = read_git(diff)
    operands, start = arguments.operands, arguments.dashes
    if start is None:
        start = next(
            (at for at, word in enumerate(operands) if LIKE_A_PATH.search(word) and ".." not in word), len(operands)
        )
    if verb != "diff" or start > 1 or ".." in "".join(operands[:start]):
        return []
    return _restored(operands[start:] or ["."], None)


def _restored(paths: Sequence[str], revision: str | None) -> list[Effect]:
    restores = [Effect("restore", "." if path == ":/" else path, recursive=True) for path in paths]
    if revision in (None, "HEAD", "@"):
        return restores
    return restores + [Effect("checkout", effect.path) for effect in restores]


def _checkout(verb: str, arguments: Arguments) -> list[Effect]:
    operands, start = arguments.operands, arguments.dashes
    creates = arguments.has("-b", "-B", "-c", "-C", "--create", "--orphan")
    if verb == "checkout" and operands and not creates:
        if start is None:
            start = 0 if LIKE_A_PATH.search(operands[0]) or arguments.has("--ours", "--theirs") else 1
        if operands[start:]:
            return _restored(operands[start:], operands[0] if start else None)
    if arguments.has("-f", "--force", "--discard-changes"):
        return _restored(["."], next(iter(operands), None))
    return [Effect("checkout", ".")] if operands else []


def _stash(arguments: Arguments) -> list[Effect]:
    verb, *paths = arguments.operands if arguments.operands and arguments.dashes != 0 else ["push", *arguments.operands]
    if verb in ("pop", "apply"):
        return [Effect("unstash", ".")]
    if verb in ("push", "save"):
        return [Effect("stash", path) for path in (paths if paths and verb == "push" else ["."])]
    return []
