"""A program's own options around its subcommand, above all those that name the folder to run in.

`go -C api test` is `go test` in `api`. A manifest that only chooses a package, as with Cargo and Maven, is a target.
"""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

ANYWHERE = 1000
ABOUT_ITSELF = ("-h", "--help", "-V", "--version")


class OwnOptions(NamedTuple):
    folder: tuple[str, ...] = ()
    file: tuple[str, ...] = ()
    """Options that name its project file, in whose folder it then runs."""
    operands: int = 0
    """How many operands they may follow. Further on, they belong to what it starts."""
    dropped: tuple[str, ...] | None = None
    """If set, its other options before the subcommand are dropped, and these are the ones with a value."""


OWN_OPTIONS = {
    "bazel": OwnOptions(dropped=("--output_base", "--bazelrc")),
    "bun": OwnOptions(("--cwd",), operands=1),
    "cargo": OwnOptions(("-C",), dropped=("-Z", "--color", "--config")),
    "composer": OwnOptions(("-d", "--working-dir"), operands=ANYWHERE),
    "go": OwnOptions(("-C",), operands=1),
    "just": OwnOptions(("-d", "--working-directory"), ("-f", "--justfile")),
    "pnpm": OwnOptions(("-C", "--dir")),
    "poetry": OwnOptions(("-C", "--directory"), operands=1),
    "swift": OwnOptions(("--package-path",), operands=ANYWHERE),
    "terraform": OwnOptions(("-chdir",)),
    "tox": OwnOptions(file=("-c", "--conf"), operands=ANYWHERE),
    "uv": OwnOptions(("--directory",), operands=1),
    "yarn": OwnOptions(("--cwd",)),
}


def without_own_options(own: OwnOptions, arguments: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The folder that it runs in, and the arguments that are left."""
    folder = beside_file = ""
    kept: list[str] = []
    operands, rest = 0, iter(arguments)
    for word in rest:
        name, equals, value = word.partition("=")
        if name in own.folder:
            folder = value if equals else next(rest, "")
        elif name in own.file:
            beside_file = _folder_of(value if equals else next(rest, ""))
        elif own.dropped is not None and word.startswith(("-", "+")) and word not in ABOUT_ITSELF:
            if word in own.dropped:
                next(rest, "")
        else:
            kept.append(word)
            operands += not word.startswith("-")
            if word == "--" or operands > own.operands:
                break
    return folder or beside_file or ".", (*kept, *rest)


def _folder_of(path: str) -> str:
    """Some programs take the folder in place of the file."""
    folder, name = posixpath.split(path)
    return folder if "." in name.strip(".") or name.lower().endswith("file") else path
