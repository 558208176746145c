"""What a git command does beyond the paths in its words: in submodules, and to a work tree that it names in short."""

import shlex

from jev_server.model.commands import Command, Effect
from jev_server.model.paths import inside, resolve
from jev_server.record.git_files import linked_trees, submodules
from jev_server.record.site import Site
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words


def further_effects(command: Command, site: Site) -> list[Effect]:
    verb, arguments = read_git(command.argv)
    forced, cwd = arguments.has("-f", "--force"), command.cwd
    match verb, arguments.operands:
        case "submodule", ["update", *paths] if forced:
            return [Effect("restore", path, recursive=True) for path in _named_modules(paths, cwd, site)]
        case "submodule", ["deinit", *paths] if forced:
            return [Effect("delete", path, recursive=True) for path in _named_modules(paths, cwd, site)]
        case "worktree", ["remove", name, *_] if forced and site.exists(resolve(cwd, name)) is False:
            trees = (tree for tree in linked_trees(cwd, site) if tree.endswith(f"/{name.rstrip('/')}"))
            return [Effect("delete", tree, recursive=True) for tree in trees]
    if arguments.has("--recurse-submodules") and any(effect.kind == "restore" for effect in command.effects):
        paths = [effect.path for effect in command.effects if effect.path != cwd]
        return [Effect("restore", path, recursive=True) for path in _named_modules(paths, cwd, site)]
    return []


def lines_in_submodules(command: Command, site: Site) -> list[str]:
    """What `git submodule foreach` runs."""
    if "foreach" not in command.argv or read_git(command.argv)[0] != "submodule":
        return []
    words = sort_words(command.argv[command.argv.index("foreach") + 1 :], leading=True).operands
    line = words[0] if len(words) == 1 else shlex.join(words)
    return [f"cd {shlex.quote(path)}\n{line}" for path in submodules(command.cwd, site)]


def _named_modules(paths: list[str], cwd: str, site: Site) -> list[str]:
    """With no path, all of them."""
    named = [resolve(cwd, path) for path in paths]
    return [module for module in submodules(cwd, site) if not named or any(inside(module, path) for path in named)]
