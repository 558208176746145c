"""What kind of file a path names, and so what a change to it can mean."""

import posixpath
from functools import lru_cache
from typing import Literal

from jev_server.model.text import Pattern, any_of, word_set

FileKind = Literal[
    "code",
    "test",
    "build",  # Decides how code is built or tested.
    "config",  # Anything else that a program may read.
    "data",
    "docs",
    "output",  # Made by a program, and made again at will.
]


CODE_SUFFIXES = word_set(
    "asm astro bash bat c cbl cc cjs clj cljs cmd cob coffee cpp cr cs cts cu cxx d dart el elm erl ex exs f f90 fish "
    "fs go groovy h hh hpp hrl hs java jl js jsx kt lean lisp lua m mjs ml mli mm mts nim pas php pl pm proto ps1 pxd "
    "py pyi pyx r rb rkt rs s scala scm sh sol sql stan sv svelte swift tcl ts tsx v vb vhd vim vue zig zsh "
    "cshtml eex ejs erb heex jsp razor"  # Templates that hold a program's own statements.
)
SUFFIX_KINDS: dict[str, FileKind] = {
    **dict.fromkeys(word_set("adoc markdown md mdx org rst txt"), "docs"),
    **dict.fromkeys(word_set("bak class diff log o orig out patch pid pyc pyo rej so swp tmp"), "output"),
    **dict.fromkeys(word_set("cmake csproj fsproj gemspec gradle kts mk sbt sln"), "build"),
    **dict.fromkeys(
        word_set("bin csv dat db gif gz ico jpeg jpg jsonl mp4 npy parquet pdf pkl png ppm pt sqlite svg tar tsv zip"),
        "data",
    ),
    **dict.fromkeys(CODE_SUFFIXES, "code"),
}
OUTPUT_SUFFIXES = tuple(f".{suffix}" for suffix, kind in SUFFIX_KINDS.items() if kind == "output")
BUILD_NAMES = any_of(
    r"(?:gnu)?makefile|justfile|rakefile|gemfile|cmakelists\.txt|meson\.build|build(?:\.bazel)?|pom\.xml|go\.mod",
    r"(?:pyproject|cargo)\.toml|setup\.cfg|(?:tox|pytest)\.ini|(?:package|composer|tsconfig[\w.]*)\.json",
    r"(?:babel|cypress|jest|karma|next|nuxt|playwright|rollup|svelte|tsup|vite|vitest|webpack)\.conf(?:ig)?\.[cm]?[jt]s",
    r"(?:requirements|constraints)[\w.-]*\.txt",
)
SETTINGS_IN_CODE = Pattern(
    r"(?:\.[\w-]+rc|(?:commitlint|eslint|lint-staged|postcss|prettier|stylelint|tailwind)\.config)\.[cm]?[jt]s"
)
DOC_NAMES = any_of(
    r"(?:readme|licen[cs]e|copying|changelog|changes|notice|authors|contributors|codeowners|todo)",
    r"\.(?:git(?:ignore|attributes|keep)|editorconfig|mailmap|dockerignore|ds_store)|jev\.toml",
    r"\.env\.(?:example|sample|template)|\.gitlab-ci\.yml",
)
CACHES = any_of(
    r"(?:^|/)(?:__pycache__|node_modules|\.?venv[\w.-]*|[\w-]+[_-]venv|site-packages|\.[\w-]*cache|\.tox|\.nox"
    r"|\.hypothesis|\.gradle|\.next|\.nuxt|\.turbo|\.svelte-kit|\.terraform|\.dart_tool|\.nyc_output|\.eggs|htmlcov"
    r"|\.ipynb_checkpoints|[^/]*\.egg-info|CMakeFiles|DerivedData|Library/Caches)(?:/|$)",
    r"\.(?:py[co]|o|class|tsbuildinfo|gcda|gcno|pid|swp)$|(?:^|/)(?:\.DS_Store|\.coverage(?!rc)[^/]*|CMakeCache\.txt)$",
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
BUILT_CODE_FOLDERS = word_set("_build build coverage dist obj out target")
"""Code is a build's output only in these, at the top. Elsewhere such a name is as often a package's."""
TOOL_FOLDERS = word_set(".claude .codex .cursor .gemini .github .idea .opencode .vscode")
TEST_FOLDERS = word_set("__tests__ e2e integration_test spec specs test testing tests")
FIXTURE_FOLDERS = TEST_FOLDERS | word_set("__snapshots__ fixtures testdata")
TEST_NAMES = Pattern(r"(?i:tests?[_.-].*|conftest\.py|.*[_.-](?:tests?|spec)\.\w+)|\w+(?:Tests?|Spec|IT)\.\w+", 0)


@lru_cache(maxsize=8192)
def file_kind(path: str, is_source: bool = False) -> FileKind:
    """`path` is relative to its work tree, so that the folders above play no part.

    `is_source`: more than its name is known, such as that git tracks it. Then it is no output, and code is code.
    """
    *folders, name = path.split("/")
    kind = _kind_by_name(folders, name)
    if is_source and kind in ("code", "test", "output"):
        return "data" if kind == "output" else kind
    if not is_source and _is_output(path, folders, kind):
        return "output"
    return kind if TOOL_FOLDERS.isdisjoint(folders) else "docs"


def is_output_folder(folder: str) -> bool:
    """Nothing under it is worth watching. `folder` is relative to its work tree."""
    return (
        folder.partition("/")[0] in BUILT_CODE_FOLDERS
        or folder.rpartition("/")[2] == ".git"
        or bool(CACHES.search(folder))
    )


def _is_output(path: str, folders: list[str], kind: FileKind) -> bool:
    if kind == "output" or ".git" in folders or not BUILT_CODE_FOLDERS.isdisjoint(folders[:1]):
        return True
    if kind in ("code", "test", "build"):
        return bool(CACHES.search("/".join(folders)))
    return bool(CACHES.search(path) or (OUTPUT.search(path) and FIXTURE_FOLDERS.isdisjoint(folders)))


def _kind_by_name(folders: list[str], name: str) -> FileKind:
    if DOC_NAMES.fullmatch(name):
        return "docs"
    if BUILD_NAMES.fullmatch(name):
        return "build"
    if SETTINGS_IN_CODE.fullmatch(name):
        return "config"
    suffix = posixpath.splitext(name)[1][1:].lower()
    kind = SUFFIX_KINDS.get(suffix, "config")
    if kind == "code" and (TEST_NAMES.fullmatch(name) or not TEST_FOLDERS.isdisjoint(folders)):
        return "test"
    if kind in ("config", "data") and folders[:1] in (["doc"], ["docs"]):
        return "docs"
    if suffix == "txt" and not FIXTURE_FOLDERS.isdisjoint(folders):
        return "data"
    return kind
