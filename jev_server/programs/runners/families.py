"""Which language a file is written in, and which a program runs or checks. Kotlin and Java are one family."""

import posixpath
from functools import lru_cache
from typing import Literal

from jev_server.model.checks import Check

Family = Literal["python", "javascript", "go", "rust", "jvm", "dotnet", "swift", "c", "ruby", "php"]

# A family, its files' suffixes, and its programs.
FAMILIES: list[tuple[Family, str, str]] = [
    (
        "python",
        "py",
        "python py pypy ipython pytest unittest django nose nosetests nose2 trial tox nox poe py_compile compileall "
        "ruff flake8 pylint pyflakes black isort mypy pyright basedpyright ty",
    ),
    (
        "javascript",
        "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        "node nodejs tsx ts-node deno bun npm pnpm yarn jest vitest mocha ava tap tape jasmine uvu eslint oxlint biome "
        "prettier tsc tsgo vue-tsc svelte-check vite next nuxt astro webpack rollup esbuild tsup",
    ),
    ("go", "go", "go golangci-lint staticcheck gofmt goimports gofumpt"),
    ("rust", "rs", "cargo rustc rustfmt"),
    ("jvm", "java kt scala groovy", "mvn gradle sbt java javac kotlinc ktlint detekt"),
    ("dotnet", "cs fs vb", "dotnet"),
    ("swift", "swift", "swift swiftc swiftlint xcodebuild"),
    ("c", "c cc cpp cxx h hh hpp cu", "ctest cc c++ gcc g++ clang clang++ clang-tidy clang-format cppcheck"),
    ("ruby", "rb", "ruby rake rspec rails rubocop standardrb"),
    ("php", "php", "php composer phpunit phpstan psalm phpcs"),
]
BY_SUFFIX = {f".{suffix}": family for family, suffixes, _ in FAMILIES for suffix in suffixes.split()}
BY_PROGRAM = {program: family for family, _, programs in FAMILIES for program in programs.split()}


@lru_cache(maxsize=4096)
def family_of_file(path: str) -> Family | None:
    return BY_SUFFIX.get(posixpath.splitext(path)[1])


def family_of_check(check: Check) -> Family | None:
    return BY_PROGRAM.get(check.runner.partition(" ")[0])
