"""The project's own test command, found from its files, so that a steer can name it."""

import re
from pathlib import Path

from jev_server.model.text import Pattern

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
    ("npm test", "pnpm-lock.yaml", "pnpm test"),
    ("npm test", "yarn.lock", "yarn test"),
    ("npm test", "bun.lock*", "bun run test"),
    ("pytest", "uv.lock", "uv run pytest"),
    ("pytest", "poetry.lock", "poetry run pytest"),
    ("pytest", "pdm.lock", "pdm run pytest"),
    ("mvn test", "mvnw", "./mvnw test"),
    ("gradle test", "gradlew", "./gradlew test"),
    ("rspec", "Gemfile", "bundle exec rspec"),
    ("rake test", "Gemfile", "bundle exec rake test"),
]


def find_test_command(root: Path) -> str | None:
    found = next((command for name, content, command in COMMANDS if _holds(root, name, content)), None)
    return next((own for command, name, own in SPELLINGS if command == found and _holds(root, name, None)), found)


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
