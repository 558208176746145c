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
    "py pyi pyx r rb rkt rs s scala scm sh sol sql stan sv svelte swift tcl ts tsx v vb vhd vim vue zig zsh"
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
BUILD_NAMES = any_of(
    r"(?:gnu)?makefile|justfile|rakefile|gemfile|cmakelists\.txt|meson\.build|build(?:\.bazel)?|pom\.xml|go\.mod",
    r"(?:pyproject|cargo)\.toml|setup\.cfg|(?:tox|pytest)\.ini|(?:package|composer|tsconfig[\w.]*)\.json",
    r"(?:requirements|constraints)[\w.-]*\.txt",
)
DOC_NAMES = any_of(
    r"(?:readme|licen[cs]e|copying|changelog|changes|notice|authors|contributors|codeowners|todo)",
    r"\.(?:git(?:ignore|attributes|keep)|editorconfig|mailmap|dockerignore|ds_store)|jev\.toml",
    r"\.env\.(?:example|sample|template)|\.gitlab-ci\.yml",
)
OUTPUT_FOLDERS = word_set(
    ".cache .git .gradle .hypothesis .mypy_cache .next .nox .pytest_cache .ruff_cache .tox .venv __pycache__ htmlcov "
    "node_modules venv"
)
# Deeper down, these names are as often a package of source code.
TOP_OUTPUT_FOLDERS = word_set("_build build coverage dist obj out target")
OUTPUT_NAMES = any_of(r"\.coverage.*|coverage\.\w+ml|nohup\.out|.*~")
TOOL_FOLDERS = word_set(".claude .codex .cursor .gemini .github .idea .opencode .vscode")
TEST_FOLDERS = word_set("__tests__ e2e integration_test spec specs test testing tests")
FIXTURE_FOLDERS = TEST_FOLDERS | word_set("__snapshots__ fixtures testdata")
TEST_NAMES = Pattern(r"(?i:tests?[_.-].*|conftest\.py|.*[_.-](?:tests?|spec)\.\w+)|\w+(?:Tests?|Spec|IT)\.\w+", 0)


@lru_cache(maxsize=8192)
def file_kind(path: str) -> FileKind:
    """`path` is relative to the workspace where it lies inside, so that the folders above play no part."""
    *folders, name = path.split("/")
    if not OUTPUT_FOLDERS.isdisjoint(folders) or (folders and folders[0] in TOP_OUTPUT_FOLDERS):
        return "output"
    if OUTPUT_NAMES.fullmatch(name) or any(folder.endswith(".egg-info") for folder in folders):
        return "output"
    if DOC_NAMES.fullmatch(name) or not TOOL_FOLDERS.isdisjoint(folders):
        return "docs"
    if BUILD_NAMES.fullmatch(name):
        return "build"
    suffix = posixpath.splitext(name)[1][1:].lower()
    kind = SUFFIX_KINDS.get(suffix, "config")
    if kind == "code" and (TEST_NAMES.fullmatch(name) or not TEST_FOLDERS.isdisjoint(folders)):
        return "test"
    if kind in ("config", "data") and folders[:1] in (["doc"], ["docs"]):
        return "docs"
    if suffix == "txt" and not FIXTURE_FOLDERS.isdisjoint(folders):
        return "data"
    return kind
