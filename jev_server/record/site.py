"""The workspace as one command of a call finds it: the disk, the session, and what the commands before it did.

Nothing has run when the gate looks, so `mkdir a && rm -r a` or `git stash && git reset --hard` can only be judged by
following the call command by command. What is scratch, build output or the agent's is for `ownership` to say.
"""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from attrs import Factory, define

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.paths import inside, lineage, relative
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import Pattern, any_of, listed
from jev_server.model.world import World
from jev_server.record import ownership

PRECIOUS = any_of(
    r"(?:^|/)\.env(?:\.(?!example|sample|template|dist|test)[\w.-]+)?$",
    r"\.(?:db|sqlite3?|duckdb|mdb|rdb|kdbx|tfstate)$",
    r"(?:^|/)id_(?:rsa|ed25519|ecdsa)$",
    r"/\.(?:ssh|gnupg|aws|kube)(?:/|$)|/\.(?:bashrc|zshrc|profile|bash_profile|gitconfig|netrc)$",
)
REPOSITORY = Pattern(r"/\.git(?:/(?:objects|refs|logs)(?:/.*)?|/\*|/HEAD)?$", 0)
WILD = Pattern(r"[*?\[\ufffd]")
DEEPEST_GLOB = 4


@define
class Site:
    session: Session
    world: World
    made_here: set[str] = Factory(set)
    """What the call itself has created so far."""
    folders: set[str] = Factory(set)
    """What it has made sure of as a folder."""
    marks: set[str] = Factory(set)
    """What it adds to `Consent.passed`."""
    texts: dict[str, str] = Factory(dict)
    """What it has written, where it shows that."""
    moved: dict[str, str] = Factory(dict)
    """Where it has put things, and where they still are while it has not run."""
    copied: dict[str, str] = Factory(dict)
    """The originals of the copies that it has made."""
    remotes: dict[str, str] = Factory(dict)
    followed_scripts: set[str] = Factory(set)
    branch: str | None = None
    """The branch that it has switched to."""
    stashed: bool = False
    """It has put the uncommitted changes in a stash."""

    def follow(self, effects: Iterable[Effect]) -> None:
        """Notes what a command of the call does, for the commands after it."""
        for effect in effects:
            if effect.kind == "move" and effect.source:
                self.moved[self.destination(effect)] = self.moved.get(effect.source, effect.source)
            elif effect.kind == "copy" and effect.source:
                self.copied[self.destination(effect)] = effect.source
            elif effect.kind == "write" and effect.text:
                self.texts[effect.path] = effect.text
            elif effect.kind == "create":
                self.folders.update(lineage(effect.path))
            if effect.kind in ("create", "write", "copy") and UNKNOWN not in effect.path:
                exists = self.exists(effect.path)
                if exists is False or (exists is None and effect.kind == "create"):
                    self.made_here.add(effect.path)

    def short(self, *paths: str) -> str:
        """For a message: the first few, each as one safe line."""
        return listed(clip(self._shown(path), 120) for path in paths)

    def in_workspace(self, path: str) -> bool:
        return inside(path, self.session.root) and not self.is_temporary(path)

    def is_temporary(self, path: str) -> bool:
        return ownership.is_temporary(self.session, self.world.places, path)

    def is_agents(self, path: str) -> bool:
        made_here = bool(self.made_here) and not self.made_here.isdisjoint(lineage(path))
        return made_here or ownership.is_agents(self.session, self.world.files, path)

    def is_throwaway(self, path: str) -> bool:
        return self.is_temporary(path) or self.is_agents(path)

    def is_output(self, path: str) -> bool:
        return ownership.is_output(self.session, path) and not PRECIOUS.search(relative(path, self.session.root))

    def ignores_case(self, path: str) -> bool:
        """With no disk to ask, a path is taken for what it looks like: Windows's or macOS's."""
        files = self.world.files
        return files.ignores_case(path) if files else path.startswith("/Users/") or not path.startswith("/")

    def has_passed(self, mark: str) -> bool:
        return mark in self.marks or mark in self.session.consent.passed

    def destination(self, effect: Effect) -> str:
        """What is moved or copied to a folder ends up inside it."""
        into = effect.source and (effect.path in self.folders or self.kind(effect.path) == "folder")
        return posixpath.join(effect.path, posixpath.basename(effect.source or "")) if into else effect.path

    def kind(self, path: str) -> str | None:
        files = self.world.files
        kind = files.kind(path) if files else None
        return files.kind(files.real(path)) if files and kind == "link" else kind

    def exists(self, path: str) -> bool | None:
        return self.world.files.kind(path) is not None if self.world.files else None

    def text_of(self, path: str) -> str | None:
        return self.texts.get(path) or (self.world.files.read(path) if self.world.files else None)

    def expand(self, path: str) -> list[str]:
        """The files that a glob names now. Where they cannot be listed, the glob stands for them."""
        files = self.world.files
        if not files or UNKNOWN in path or not WILD.search(path) or files.kind(path):
            return [path]
        depths = range(DEEPEST_GLOB if "**/" in path else 1)
        return [found for depth in depths for found in files.glob(path.replace("**/", "*/" * depth, 1))]

    def followed(self, path: str) -> str:
        """With links followed, and still spelled from the workspace's root if it ends up inside."""
        files, root = self.world.files, self.session.root
        if not files or path.startswith("/") != root.startswith("/"):  # Another platform's path is not on this disk.
            return path
        real, real_root = files.real(path), files.real(root)
        return posixpath.normpath(posixpath.join(root, relative(real, real_root))) if inside(real, real_root) else real

    def _shown(self, path: str) -> str:
        home = self.world.places.home
        if path == self.session.root:
            return "the workspace"
        if inside(path, self.session.root) or not inside(path, home):
            return relative(path, self.session.root).replace(UNKNOWN, "…")
        return "~" + path[len(home) :].replace(UNKNOWN, "…")


def fixed_part(path: str) -> str:
    """The deepest folder before any glob or unknown part."""
    wild = WILD.search(path)
    return path[: wild.start()].rpartition("/")[0] or "/" if wild else path


def selects(pattern: str, path: str) -> bool:
    """The glob names the path, or a folder that it is in."""
    if inside(path, pattern):
        return True
    if not WILD.search(pattern) or pattern.count("*") > 12:
        return False
    deep = "**" in pattern
    patterns = {pattern.replace("**/", "*/"), pattern.replace("**/", "")}
    candidates = [found for found in lineage(path) if deep or found.count("/") == pattern.count("/")]
    return any(fnmatchcase(found, one.replace(UNKNOWN, "*")) for found in candidates for one in patterns)
