"""Commands that move dependencies to other versions and change no manifest, only a lock file."""

from collections.abc import Sequence

from jev_server.model.text import word_set

# The words that make it an upgrade, and the file.
UPGRADES = {
    "npm": (word_set("update up upgrade"), "package-lock.json"),
    "pnpm": (word_set("update up upgrade"), "pnpm-lock.yaml"),
    "yarn": (word_set("up upgrade"), "yarn.lock"),
    "bun": (word_set("update"), "bun.lock"),
    "uv": (word_set("--upgrade --upgrade-package -U -P"), "uv.lock"),
    "poetry": (word_set("update"), "poetry.lock"),
    "pdm": (word_set("update"), "pdm.lock"),
    "pipenv": (word_set("update upgrade"), "Pipfile.lock"),
    "cargo": (word_set("update"), "Cargo.lock"),
    "bundle": (word_set("update"), "Gemfile.lock"),
    "composer": (word_set("update upgrade"), "composer.lock"),
}
NOT_THE_PROJECTS = word_set("--dry-run --global --help --workspace -g -w exec pip run self tool")


def upgraded_lock_file(argv: Sequence[str]) -> str | None:
    words, name = UPGRADES.get(argv[0], (frozenset(), None))
    return name if not words.isdisjoint(argv[1:3]) and NOT_THE_PROJECTS.isdisjoint(argv) else None
