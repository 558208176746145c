"""The part of a file's text that affects behaviour: what is left without comments and formatting."""

import ast
import posixpath
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, Literal

from jev_server.model.text import Pattern, any_of, digest

Layout = Literal[
    "free",  # White space only separates tokens.
    "lines",  # Line ends count.
    "indented",  # So does indentation.
    "words",  # Line ends count, and so does the presence of a space.
    "indented words",
]

# The lexer's name, its layout, and its suffixes or file names. Any other language counts every byte.
_LANGUAGES: list[tuple[str, Layout, str]] = [
    ("python", "indented", "py pyi"),
    ("cython", "indented", "pyx pxd"),
    ("javascript", "free", "js mjs cjs"),
    ("jsx", "free", "jsx"),
    ("typescript", "free", "ts mts cts"),
    ("tsx", "free", "tsx"),
    ("go", "free", "go"),
    ("rust", "free", "rs"),
    ("java", "free", "java"),
    ("csharp", "free", "cs"),
    ("c", "free", "c"),
    ("cpp", "free", "cc cpp cxx h hh hpp cu"),
    ("php", "free", "php"),
    ("dart", "free", "dart"),
    ("zig", "free", "zig"),
    ("lua", "free", "lua"),
    ("sql", "free", "sql"),
    ("protobuf", "free", "proto"),
    ("json", "free", "json jsonc"),
    ("kotlin", "lines", "kt kts"),
    ("swift", "lines", "swift"),
    ("groovy", "lines", "groovy gradle"),
    ("elixir", "lines", "ex exs"),
    ("splus", "lines", "r"),
    ("toml", "lines", "toml"),
    ("terraform", "lines", "tf"),
    ("scala", "indented", "scala"),
    ("haskell", "indented", "hs"),
    ("ruby", "words", "rb gemfile rakefile"),
    ("perl", "words", "pl pm"),
    ("bash", "words", "sh bash"),
    ("css", "words", "css"),
    ("yaml", "indented words", "yml yaml"),
    ("make", "indented words", "mk makefile"),
    ("docker", "words", "dockerfile"),
    ("cmake", "words", "cmake"),
]
LANGUAGES = {suffix: (name, layout) for name, layout, suffixes in _LANGUAGES for suffix in suffixes.split()}

# Comments that a compiler, an interpreter or a test runner obeys.
DIRECTIVES = any_of(
    r"^#!|^// ?(?:go:|\+build|export |Output:)|#cgo|#include|^\{-#|^/// <reference",
    r"coding[:=]|frozen_string_literal|^# ?(?:type|cython|distutils|syntax) ?[:=]|>>> ",
    r"@(?:ts-|jsx|flow|jest-|vitest-|dataProvider|test\b)|webpack[A-Z]",
    flags=0,
)
PYTHON_COMMENTS = Pattern(r"#[^\n]*")
DOCTEST = Pattern(r">>> .*(?:\n[ \t]*\S.*)*", 0)
SPANNING = Pattern(r'"""|\'\'\'|/\*|`|<<|=begin|--\[\[|\{-|r#*"|: *[|>]')
WORDS = Pattern(r"\s+|[,()\[\]{}]|[^\s,()\[\]{}]+")
MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml")
OWN_VERSION = Pattern(r'(?m)^[ \t]{0,4}"?version"? ?[:=] ?"\d[\w.+-]*"', 0)
MAX_LEXED_CHARS = 250_000
MAX_LEXED_EDIT_CHARS = 20_000


def code_digest(path: str, text: str) -> str:
    """Equal for two whole files that differ only in comments and formatting."""
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    text = _unversioned(path, text)
    language = _language(path)
    if not language or len(text) > MAX_LEXED_CHARS:
        return digest(text.rstrip())
    return (language[0] == "python" and _python_digest(text)) or digest(*_tokens(text, *language))


def is_cosmetic(path: str, old: str, new: str) -> bool:
    """Whether an edit, seen without the rest of its file, changes only comments and formatting."""
    language = _language(path)
    if not language:
        return old == new
    old, new = _unversioned(path, old), _unversioned(path, new)
    # Lexing is slow, so it starts at the first line that differs, unless a string or comment may be open there.
    shared = posixpath.commonprefix([old, new]).rfind("\n") + 1
    start = 0 if SPANNING.search(old[:shared]) else shared
    if max(len(old), len(new)) - start > MAX_LEXED_EDIT_CHARS:
        return old == new
    pairs = zip_longest(_tokens(old[start:], *language), _tokens(new[start:], *language))
    return all(before == after for before, after in pairs)


def _unversioned(path: str, text: str) -> str:
    """A package's own version number changes nothing that it does."""
    return OWN_VERSION.compiled.sub("", text, count=1) if path.endswith(MANIFESTS) else text


def _language(path: str) -> tuple[str, Layout] | None:
    return LANGUAGES.get(posixpath.basename(path).rpartition(".")[2].lower())


def _python_digest(text: str) -> str | None:
    """Python's own parser is quicker than a lexer, and also sees through quotes and brackets."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        _drop_docstrings(tree.body)
        directives = [found[0].strip() for found in PYTHON_COMMENTS.finditer(text) if DIRECTIVES.search(found[0])]
        return digest(ast.dump(tree, annotate_fields=False), *directives)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _drop_docstrings(body: list[Any]) -> None:
    """Their examples stay, since doctest runs them."""
    for node in body:
        if _is_docstring(node):
            node.value.value = "".join(found[0] for found in DOCTEST.finditer(node.value.value))
        elif isinstance(getattr(node, "body", None), list):
            _drop_docstrings(node.body)
    body[:] = [node for node in body if not _is_docstring(node) or node.value.value]


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


@cache
def _lexer(name: str) -> Any:
    from pygments.lexers import find_lexer_class_by_name

    return find_lexer_class_by_name(name)(startinline=True)


def _tokens(text: str, name: str, layout: Layout) -> Iterator[str]:
    gap, last, held = "\n", "", ""
    for kind, value in _pieces(text, name):
        if kind == "gap":
            gap += value
            continue
        if "\n" in gap and (layout != "free" or last in ("return", "directive")):
            yield held + "\n" + (gap.rpartition("\n")[2] if layout.startswith("indented") else "")
        elif held and value not in ")]}":  # Formatters add and remove a comma before a closing bracket.
            yield held
        elif gap and layout.endswith("words"):
            yield " "
        gap, last = "", kind if kind == "directive" else value
        held = value if value == "," and kind == "code" and layout == "free" else ""
        if not held:
            yield value
    if held:
        yield held


def _pieces(text: str, name: str) -> Iterator[tuple[str, str]]:
    known: dict[tuple[tuple[str, ...], str], list[tuple[str, str]]] = {}  # Most tokens come again and again.
    for _, token, value in _lexer(name).get_tokens_unprocessed(text + "\n"):
        if (pieces := known.get((token, value))) is None:
            pieces = known[token, value] = list(_pieces_of(token, value, name))
        yield from pieces


def _pieces_of(token: tuple[str, ...], value: str, name: str) -> Iterator[tuple[str, str]]:
    if token[:1] == ("Comment",) or token == ("Literal", "String", "Doc"):
        if token[-1] in ("Preproc", "PreprocFile") or DIRECTIVES.search(value):
            yield "directive", value.strip()
        if value.endswith("\n"):
            yield "gap", "\n"
    elif token[:2] == ("Literal", "String"):
        either_quote = name.endswith(("script", "sx")) and len(value) > 1 and value[0] == value[-1] == "'"
        yield "string", f'"{value[1:-1]}"' if either_quote else value
    else:
        for word in WORDS.finditer(value):
            yield "gap" if word[0].isspace() else "code", word[0]
