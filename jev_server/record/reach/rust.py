"""Reach in Rust: between crates by their manifests, and within one by names.

A file is taken to use another if it has a word that the other defines or implements. That finds too much and never too
little, as re-exports and traits would make a reading of `use` lines do.
"""

import posixpath
import re
import shlex
from typing import NamedTuple

from jev_server.model.checks import Run
from jev_server.model.paths import inside, relative, resolve, stem
from jev_server.model.text import Pattern, word_set
from jev_server.record.reach.filters import may_hold, name_filters
from jev_server.record.reach.graph import (
    LEFT_OUT,
    NOT_NEEDED,
    ONLY_COMPILED,
    UNKNOWN_REACH,
    Closure,
    Loads,
    Reach,
    answer,
    depends,
)
from jev_server.record.reach.sources import Sources, Table, asked_once, kept, part, strings
from jev_server.record.reach.syntax import parse, text_of

NEEDS = ("dependencies", "dev-dependencies", "build-dependencies")
HAS_TESTS = Pattern(r"test(?:_case)?[\](]|proptest!|//[/!] *```", 0)
STARTS = ("CARGO_BIN_EXE", "cargo_bin", "assert_cmd", "trycmd", "trybuild", "current_exe", "escargot")
EVERY_MEMBER = Pattern(r" --(?:workspace|all)(?![\w-])")
CHOSEN = Pattern(r" (?:-p|--package|--manifest-path)[= ]?([^\s=]+)", 0)
TARGET = Pattern(r" --(lib|bins?|doc|test|example|bench)(?![\w-])(?:[= ]([\w-]+))?", 0)
ITEMS = ("function_item", "struct_item", "enum_item", "union_item", "trait_item", "type_item", "const_item")
WORD = Pattern(r"[A-Za-z_]\w*", re.ASCII)
COMMENT = Pattern(r"(?m)^[ \t]*//.*")
# Passing a name on under the same name is no use of it.
NO_USE = Pattern(rf"{COMMENT.source}|^pub(?:\(\w+\))? use (?:(?! as |\npub )[^;])*;|^(?:pub(?:\(\w+\))? )?mod \w+;", 0)
METHOD = Pattern(r"\bfn (\w+)", 0)
# Implementing one of these for a type matters only to code that has the type.
COMMON = word_set("std core fmt str Display Debug Default From Drop Error Clone FromStr")
NOT_DECLARED = Reach(False, "does not compile it, since no `mod` line names it", slip=True)


class Names(NamedTuple):
    defined: frozenset[str] | None
    """None: it defines what we cannot name, through a macro or for a foreign type."""
    used: frozenset[str]
    documented: frozenset[str]
    """The words of its comments, whose examples are tests."""


@kept
def read_names(text: str) -> Names:
    defined: set[str] = set()
    used = frozenset(WORD.compiled.findall(NO_USE.sub("", text)))
    documented = frozenset(WORD.compiled.findall(" ".join(COMMENT.compiled.findall(text)) if "```" in text else ""))
    root = parse("rust", text)
    for node in root.children:
        name = text_of(node.child_by_field_name("name"))
        if node.type in (*ITEMS, "static_item", "macro_definition"):
            defined.add(name)
            defined.update(METHOD.compiled.findall(text_of(node)) if node.type == "trait_item" else ())
        elif node.type == "impl_item":
            for field in ("type", "trait"):
                defined.update(WORD.compiled.findall(text_of(node.child_by_field_name(field)).partition("<")[0]))
        elif node.type == "mod_item":
            if node.child_by_field_name("body") and "test" not in name:
                defined.add(name)
        elif node.type in ("macro_invocation", "expression_statement", "foreign_mod_item", "ERROR"):
            return Names(None, used, documented)
    return Names(frozenset(defined - COMMON), used, documented)


def reach(sources: Sources, run: Run, path: str) -> Reach:
    crate, chosen = sources.nearest(path, "Cargo.toml"), _chosen(sources, run)
    if not crate or not chosen or not path.endswith(".rs") or path == f"{crate}/build.rs":
        return UNKNOWN_REACH
    if not depends(chosen, lambda each: _needs(sources, each), crate):
        drives = run.check.kind == "test" and any(_starts_programs(sources, each) for each in chosen)
        return UNKNOWN_REACH if drives else NOT_NEEDED
    if _is_undeclared(sources, crate, path):
        return NOT_DECLARED
    folder = relative(path, crate).partition("/")[0]
    if run.check.kind != "test" or (chosen != [crate] and (folder == "src" or crate in chosen)):
        return UNKNOWN_REACH
    return _in_crate(sources, run, crate, path) if crate in chosen else LEFT_OUT


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    crate = sources.nearest(path, "Cargo.toml")
    if not crate or not has_tests(sources, path) or _is_undeclared(sources, crate, path):
        return None
    if posixpath.dirname(path) == f"{crate}/tests":
        return crate, f"cargo test --test {shlex.quote(stem(path))}"
    if not HAS_TESTS.search(sources.text(path)) and _closure(sources, crate, _tests(sources, crate)).has(path) is False:
        return None
    return crate, "cargo test"


def has_tests(sources: Sources, path: str) -> bool:
    crate = sources.nearest(path, "Cargo.toml")
    paths = (path, *_files(sources, crate)) if crate else (path,)
    return any(HAS_TESTS.search(sources.text(each)) for each in paths)


def _in_crate(sources: Sources, run: Run, crate: str, path: str) -> Reach:
    targets = {(found[1], found[2] if found[1] == "test" else None) for found in TARGET.finditer(run.command)}
    names = name_filters(run)

    def is_chosen(file: str) -> bool:
        folder, _, rest = relative(file, crate).partition("/")
        if folder == "tests":
            return not targets or any(kind == "test" and ("/" in rest or stem(rest) == name) for kind, name in targets)
        is_program = rest == "main.rs" or rest.startswith("bin/")
        kinds = {kind for kind, _ in targets} - {"test"} - ({"lib", "doc"} if is_program else set())
        return not targets or bool(kinds)

    def runs_tests(file: str) -> bool:
        return is_chosen(file) and bool(HAS_TESTS.search(text := sources.text(file))) and may_hold(names, file + text)

    if inside(path, f"{crate}/tests") and not is_chosen(path):
        return LEFT_OUT
    if runs_tests(path):
        return Reach(True)
    if "[[test]]" in sources.text(f"{crate}/Cargo.toml"):
        return UNKNOWN_REACH
    tests = [each for each in _files(sources, crate) if runs_tests(each)]
    found = sources.once(("rust", run), lambda: _closure(sources, crate, tests)).has(path) if tests else None
    return answer(found, ONLY_COMPILED)


def _closure(sources: Sources, crate: str, tests: list[str]) -> Closure:
    names = sources.once(
        ("rust names", crate), lambda: {each: read_names(sources.text(each)) for each in _files(sources, crate)}
    )

    def loads(path: str) -> Loads:
        used, text = names[path].used, sources.text(path)
        used |= names[path].documented if path in tests else set()
        paths = [each for each, other in names.items() if other.defined is None or not used.isdisjoint(other.defined)]
        paths += (each for each, other in names.items() if not other.defined)  # Nothing in it could be tested.
        starts = any(sign in text for sign in STARTS) or ("Command::new" in text and sources.is_test(path))
        return Loads(paths, opaque=starts)

    return Closure(tests, loads)


@asked_once
def _files(sources: Sources, crate: str) -> list[str]:
    return [each for each in sources.walk(crate, "Cargo.toml") if each.endswith(".rs")]


@asked_once
def _tests(sources: Sources, crate: str) -> list[str]:
    return [each for each in _files(sources, crate) if HAS_TESTS.search(sources.text(each))]


def _starts_programs(sources: Sources, crate: str) -> bool:
    tests = (each for each in sources.walk(f"{crate}/tests") if each.endswith(".rs"))
    return any(sign in sources.text(each) for each in tests for sign in (*STARTS, "Command::new"))


def _is_undeclared(sources: Sources, crate: str, path: str) -> bool:
    """No file beside or above it so much as has its module's name."""
    folder, name = posixpath.split(path.removesuffix("/mod.rs").removesuffix(".rs"))
    if not inside(folder, f"{crate}/src") or inside(folder, f"{crate}/src/bin") or name in ("lib", "main"):
        return False
    owners = [f"{folder}.rs", *(f"{folder}/{each}.rs" for each in ("mod", "lib", "main")), f"{crate}/Cargo.toml"]
    if any(name in (text := sources.text(each)) or "automod" in text for each in owners):
        return False
    mention = re.compile(rf"\bmod {re.escape(name)}\b|{re.escape(name)}(?:/mod)?\.rs")
    return not any(mention.search(sources.text(each)) for each in _files(sources, crate) if each != path)


def _manifest(sources: Sources, crate: str) -> Table:
    return sources.table(f"{crate}/Cargo.toml")


def _workspace(sources: Sources, crate: str) -> str:
    return next((each for each in sources.above(f"{crate}/.") if "workspace" in _manifest(sources, each)), crate)


def _needs(sources: Sources, crate: str) -> list[str]:
    own, top = _manifest(sources, crate), _workspace(sources, crate)
    shared = part(_manifest(sources, top), "workspace", "dependencies")
    patches = {
        name: row for rows in part(_manifest(sources, top), "patch").values() for name, row in part(rows).items()
    }
    tables = (own, *part(own, "target").values())
    rows = [(name, row) for table in tables for key in NEEDS for name, row in part(table, key).items()]
    places = [
        (base, part(each).get("path"))
        for name, row in rows
        for base, each in ((crate, row), (top, shared.get(name)), (top, patches.get(name)))
    ]
    return [resolve(base, place) for base, place in places if isinstance(place, str)]


def _chosen(sources: Sources, run: Run) -> list[str]:
    """The crates that Cargo was asked for. Empty if that is not known."""
    cwd = run.check.cwd
    words = [found[1].strip("'\"") for found in CHOSEN.finditer(run.command.partition(" -- ")[0])]
    start = next((resolve(cwd, word) for word in words if word.endswith("Cargo.toml")), f"{cwd}/.")
    if not run.check.runner.startswith("cargo") or not (here := sources.nearest(start, "Cargo.toml")):
        return []
    top = _workspace(sources, here)
    listed = part(_manifest(sources, top), "workspace")
    patterns = strings(listed.get("members"))
    found = (posixpath.dirname(path) for each in patterns for path in sources.listing(top, f"{each}/Cargo.toml"))
    members = list(dict.fromkeys((top, *found, *_needs(sources, top))))
    if names := [word for word in words if not word.endswith("Cargo.toml")]:
        named = {part(_manifest(sources, each), "package").get("name"): each for each in members}
        return [named[name] for name in names] if all(name in named for name in names) else []
    whole = here == top and ("package" not in _manifest(sources, top) or "default-members" in listed)
    return members if whole or EVERY_MEMBER.search(run.command) else [here]
