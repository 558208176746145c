"""Formatters and fixers: when they rewrite files, and which."""

from collections.abc import Sequence
from typing import NamedTuple

from jev_server.model.commands import Effect, EffectKind
from jev_server.model.text import word_set
from jev_server.shell.options import sort_words


class Formatter(NamedTuple):
    needs: str = ""
    """It writes only with one of these options."""
    kind: EffectKind = "format"
    """A fixer edits: it may change what the code does."""


FORMATTERS = {
    **dict.fromkeys(("black", "isort", "rustfmt", "ruff format", "cargo fmt", "go fmt", "dotnet format"), Formatter()),
    **dict.fromkeys(("deno fmt", "dart format", "mix format", "zig fmt", "terraform fmt", "stylua"), Formatter()),
    **dict.fromkeys(("prettier", "gofmt", "gofumpt", "goimports", "shfmt", "biome format"), Formatter("-w --write")),
    **dict.fromkeys(("clang-format", "autopep8", "yapf"), Formatter("-i --in-place")),
    **dict.fromkeys(("ruff", "ruff check", "eslint", "stylelint", "cargo clippy"), Formatter("--fix", "edit")),
    "biome check": Formatter("--write --apply", "edit"),
    "autoflake": Formatter("-i --in-place", "edit"),
    "rubocop": Formatter("-a -A --autocorrect --auto-correct", "edit"),
    "cargo fix": Formatter(kind="edit"),
}
FORMATTING = {name.split()[0] for name in FORMATTERS}
VALUED = word_set("-l --line-length --config --profile --select --ignore --exclude --edition -p --ext --target-version")
ONLY_LOOKS = word_set(
    "--check --check-only --check-formatted -check --diff --dry-run --verify-no-changes --help --version"
)


def format_effects(program: str, words: Sequence[str]) -> list[Effect]:
    if words and f"{program} {words[0]}" in FORMATTERS:
        program, words = f"{program} {words[0]}", words[1:]
    formatter = FORMATTERS.get(program)
    if not formatter or not ONLY_LOOKS.isdisjoint(words):
        return []
    if formatter.needs and word_set(formatter.needs).isdisjoint(words):
        return []
    paths = sort_words([word for word in words if word != "-l" or program == "black"], VALUED).operands or ["."]
    return [Effect(formatter.kind, path.removesuffix("...") or ".") for path in paths if path != "-"]
