"""Syntax trees. A grammar is imported when its first file is read."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

GRAMMARS = {
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "go": ("tree_sitter_go", "language"),
    "rust": ("tree_sitter_rust", "language"),
}


def parse(grammar: str, text: str) -> Node:
    return Parser(_language(grammar)).parse(text.encode("utf-8", "replace")).root_node


def find(grammar: str, root: Node, query: str) -> Iterator[Node]:
    for nodes in QueryCursor(_query(grammar, query)).captures(root).values():
        yield from nodes


def text_of(node: Node | None) -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


@cache
def _language(grammar: str) -> Language:
    module, function = GRAMMARS[grammar]
    return Language(getattr(import_module(module), function)())


@cache
def _query(grammar: str, query: str) -> Query:
    return Query(_language(grammar), query)
