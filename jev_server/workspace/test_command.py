"""The project's own test command, found from its files, so that a steer can name it."""

import os
import re
from pathlib import Path

from jev_server.model.text import Pattern
from jev_server.programs.runners.managers import NODE_LOCKS, NODE_TESTS, PYTHON_LOCKS

LONGEST_FILE = 500_000
TARGET = r"^@?test\b(?![-.])[^:=\n]{0,200}:(?!=)"

# A file or glob, what it must hold (None: anything), and the command. The first row that fits wins, so the
# project's own name for its tests comes before its language's.
COMMANDS: list[tuple[str, str | None, str]] = [
    *((name, TARGET, "make test") for name in ("GNUmakefile", "Makefile", "makefile")),
    *((name, TARGET, "just test") for name in ("justfile", "Justfile", ".justfile")),
    *((name, r'^\[tasks\."?test"?\]|^test *=', "mise run test") for name in ("mise.toml", ".mise.toml")),
    *((name, r"^ {2,4}test:", "task test") for name in ("Taskfile.yml", "Taskfile.yaml")),
    ("package.json", r'"scripts"\s*:\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*+")*?"test"\s*:\s*"(?!echo )', "npm test"),
    ("deno.json", None, "deno test"),
    ("Cargo.toml", None, "cargo test"),
    ("go.mod", None, "go test ./..."),
    ("tests/runtests.py", None, "python tests/runtests.py"),
    ("pytest.ini", None, "pytest"),
    ("conftest.py", None, "pytest"),
    ("tests/conftest.py", None, "pytest"),
    *((name, r"\bpytest\b", "pytest") for name in ("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")),
    ("manage.py", None, "python manage.py test"),
    ("tox.ini", r"^\[testenv", "tox"),
    ("pom.xml", None, "mvn test"),
    ("build.gradle*", None, "gradle test"),
    ("build.sbt", None, "sbt test"),
    *((name, None, "dotnet test") for name in ("*.sln", "*.slnx", "*.csproj", "*.fsproj")),
    *((name, None, "rspec") for name in (".rspec", "spec/spec_helper.rb")),
    ("bin/rails", None, "bin/rails test"),
    ("Rakefile", r"TestTask|task[ (]+:test\b", "rake test"),
    ("composer.json", r'"test"\s*:', "composer test"),
    ("phpunit.xml*", None, "vendor/bin/phpunit"),
    ("mix.exs", None, "mix test"),
    ("Package.swift", None, "swift test"),
    ("pubspec.yaml", r"sdk: *flutter", "flutter test"),
    ("pubspec.yaml", None, "dart test"),
    ("build.zig", None, "zig build test"),
    ("build/CTestTestfile.cmake", None, "ctest --test-dir build"),
    ("Makefile", r"^check *:(?!=)", "make check"),
    ("tests/test_*.py", r"^(?:import|from) unittest\b(?!\.mock| import mock)", "python -m unittest discover -s tests"),
    ("test_*.py", r"^(?:import|from) unittest\b(?!\.mock| import mock)", "python -m unittest"),
    *((name, None, "pytest") for name in ("tests/test_*.py", "test/test_*.py", "test_*.py")),
]

# A command, a file that shows how this project spells it, and that spelling.
SPELLINGS = [
    ("mvn test", "mvnw", "./mvnw test"),
    ("gradle test", "gradlew", "./gradlew test"),
    ("rspec", "Gemfile", "bundle exec rspec"),
    ("rake test", "Gemfile", "bundle exec rake test"),
]


def find_test_command(root: Path) -> str | None:
    found = next((command for name, content, command in COMMANDS if _holds(root, name, content)), None)
    spellings = (_spelled(found, folder) for folder in _up_to_repository(root)) if found else ()
    own = (own for command, name, own in SPELLINGS if command == found and _holds(root, name, None))
    return next(filter(None, spellings), None) or next(own, found)


def _up_to_repository(folder: Path) -> list[Path]:
    """A workspace keeps one lock file, at its top."""
    folders = [folder, *folder.parents]
    top = next((at for at, each in enumerate(folders) if os.path.exists(each / ".git")), 0)
    return folders[: top + 1]


def _spelled(command: str, folder: Path) -> str | None:
    if command == "npm test":
        named = (name for name in NODE_TESTS if _holds(folder, "package.json", rf'"packageManager"\s*:\s*"{name}@'))
        locked = (name for lock, name in NODE_LOCKS.items() if _holds(folder, lock, None))
        return NODE_TESTS.get(next(named, None) or next(locked, ""))
    launchers = (words for lock, words in PYTHON_LOCKS.items() if command == "pytest" and _holds(folder, lock, None))
    return next((f"{words} {command}" for words in launchers), None)


def _holds(root: Path, name: str, content: str | None) -> bool:
    try:
        path = min(root.glob(name), default=None) if "*" in name else root / name
        if path is None or not path.is_file():
            return False
        if content is None:
            return True
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return Pattern(content, re.MULTILINE).search(file.read(LONGEST_FILE)) is not None
    except OSError:
        return False
