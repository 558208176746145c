"""Commands that add dependencies, and the manifests that they edit."""

from collections.abc import Sequence
from typing import NamedTuple

from jev_server.model.commands import Command
from jev_server.model.text import word_set
from jev_server.programs.acts.act import Act
from jev_server.shell.options import sort_words


class Installer(NamedTuple):
    verbs: str
    files: tuple[str, ...] = ()
    """What it edits when it adds or removes a package."""


INSTALLERS = {
    "npm": Installer("install i add ci", ("package.json", "package-lock.json")),
    "pnpm": Installer("install i add", ("package.json", "pnpm-lock.yaml")),
    "yarn": Installer("install add", ("package.json", "yarn.lock")),
    "bun": Installer("install i add", ("package.json", "bun.lock")),
    "uv": Installer("add install sync", ("pyproject.toml", "uv.lock")),
    "poetry": Installer("add install", ("pyproject.toml", "poetry.lock")),
    "pdm": Installer("add install", ("pyproject.toml", "pdm.lock")),
    "pipenv": Installer("install", ("Pipfile", "Pipfile.lock")),
    "cargo": Installer("add install", ("Cargo.toml", "Cargo.lock")),
    "go": Installer("get install", ("go.mod", "go.sum")),
    "bundle": Installer("add install", ("Gemfile", "Gemfile.lock")),
    "composer": Installer("require install", ("composer.json", "composer.lock")),
    **dict.fromkeys(
        word_set("apk apt apt-get brew choco conda dnf dotnet gem mamba micromamba pip pipx winget yum zypper"),
        Installer("install add"),
    ),
}
VALUED = word_set(
    "-r --requirement -c --constraint -e --editable -i --index-url --prefix --filter -w -n --python --extra"
)
EDITING = word_set("add get remove require rm uninstall")


def install_acts(command: Command) -> list[Act]:
    """The targets are the packages that it names. With none, it installs what the project already declares."""
    program, (verb, packages) = command.program, _read(command.argv[1:])
    return [Act("install", f"{program} {verb}", packages)] if verb in INSTALLERS[program].verbs.split() else []


def edited_manifests(program: str, words: Sequence[str]) -> tuple[str, ...]:
    if program not in INSTALLERS or not {"-g", "--global", "--no-save", "--dry-run", "pip"}.isdisjoint(words):
        return ()
    verb, packages = _read(words)
    edits = verb in EDITING or (verb in ("install", "i") and program not in ("cargo", "go"))
    return INSTALLERS[program].files if edits and packages else ()


def _read(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    verb, *packages = [word for word in sort_words(words, VALUED).operands if word != "pip"] or [""]
    return verb, tuple(package for package in packages if not package.startswith("."))
