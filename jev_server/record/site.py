"""Where a path lies, whose it is, and what kind of thing it names."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from attrs import Factory, define

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.paths import inside, lineage, relative
from jev_server.model.session import Session
from jev_server.model.text import Pattern, any_of
from jev_server.model.world import World
from jev_server.shell.printing import FRESH_NAME

CACHES = any_of(
    r"(?:^|/)(?:__pycache__|node_modules|\.?venv[\w.-]*|[\w-]+[_-]venv|site-packages|\.[\w-]*cache|\.tox|\.nox"
    r"|\.hypothesis|\.gradle|\.next|\.nuxt|\.turbo|\.svelte-kit|\.terraform|\.dart_tool|\.nyc_output|\.eggs|htmlcov"
    r"|\.ipynb_checkpoints|[^/]*\.egg-info|CMakeFiles|DerivedData|Library/Caches)(?:/|$)",
    r"\.(?:py[co]|o|class|tsbuildinfo|gcda|gcno|pid|swp)$|(?:^|/)(?:\.DS_Store|\.coverage[^/]*|CMakeCache\.txt)$",
    r"^/var/(?:cache|lib/apt/lists)/|/\.(?:npm|m2/repository|cargo/registry)(?:/|$)|/\.git/[^/]*\.lock$",
)
"""Made again at will, wherever they are."""
OUTPUT = any_of(
    r"(?:^|/)(?:_?build(?:[_-][\w-]+)?|cmake-build-[\w-]+|dist|target|obj|_site"
    r"|test-results|playwright-report|\.output|\.build)(?:/|$)",
    r"^(?:out|coverage|te?mp|cache|logs?|generated)(?:/|$)",  # Deeper down, these are as often source code.
    r"\.(?:log|tmp|out|so|a|d|dll|dylib|exe|jar|war|whl|wasm|map|aux|orig|rej|prof)$|~$|(?:^|/)coverage\.\w+$",
)
"""Made again at will, where they lie in a workspace and git does not track them."""
IGNORED_OUTPUT = Pattern(
    r"(?:^|/)(?:out|coverage|te?mp|cache|logs?|generated|bin|lib|vendor|deps|env|Pods|public|site|gen|reports?"
    r"|[^/]*\.lock|[^/]*-lock\.\w+)(?:/|$)"
    r"|\.(?:js|css|c|html)$"
)
"""The same, once git is told to ignore them."""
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
    texts: dict[str, str] = Factory(dict)
    """What it has written, where it shows that."""
    moved: dict[str, str] = Factory(dict)
    """Where it has put things, and where they still are while it has not run."""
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
                self.moved[effect.path] = self.moved.get(effect.source, effect.source)
            elif effect.kind == "write" and effect.text:
                self.texts[effect.path] = effect.text
            if effect.kind in ("create", "write", "copy") and UNKNOWN not in effect.path:
                exists = self.exists(effect.path)
                if exists is False or (exists is None and effect.kind == "create"):
                    self.made_here.add(effect.path)

    def short(self, path: str) -> str:
        home = self.world.places.home
        if inside(path, self.session.root) or not inside(path, home):
            return relative(path, self.session.root).replace(UNKNOWN, "…")
        return "~" + path[len(home) :].replace(UNKNOWN, "…")

    def in_workspace(self, path: str) -> bool:
        return inside(path, self.session.root) and not self.is_scratch(path)

    def is_scratch(self, path: str) -> bool:
        """A workspace or a home folder may itself lie under a temporary folder."""
        if FRESH_NAME in path or "/AppData/Local/Temp/" in path:
            return True
        places = self.world.places
        folder = next((folder for folder in places.temporary if inside(path, folder)), None)
        if not folder or path in (folder, f"{folder}/*"):
            return False
        kept = [kept for kept in (self.session.root, places.home) if inside(kept, folder)]
        return not any(inside(path, other) or inside(other, path) for other in kept)

    def is_agents(self, path: str) -> bool:
        """The agent or one of its programs made it, or a folder that it is in."""
        for candidate in lineage(path):
            state = self.session.files.get(candidate)
            if (state and state.foreign) or candidate == self.session.root:
                return False
            if candidate in self.made_here or (state and (state.made or state.generated)):
                return True
        return False

    def is_output(self, path: str) -> bool:
        return bool(CACHES.search(self._own_part(path))) or (
            self.in_workspace(path) and bool(OUTPUT.search(self._own_part(path))) and not PRECIOUS.search(path)
        )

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

    def _own_part(self, path: str) -> str:
        return relative(path, self.session.root)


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
