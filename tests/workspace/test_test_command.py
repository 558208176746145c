"""A project's test command is found from its files."""

import pytest

from jev_server.workspace.test_command import find_test_command
from tests.support.repository import write_files

PACKAGE = '{"scripts": {"build": "echo \\"}\\"", "test": "vitest run"}}'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"Makefile": ".PHONY: test\ntest: build\n\tgo test\n", "go.mod": ""}, "make test"),
        ({"Makefile": "\ufefftest:\r\n\tpytest\r\n"}, "make test"),
        ({"Makefile": "test := 1\ntest-e2e:\ntest.o: test.c\n", "go.mod": ""}, "go test ./..."),
        ({"Makefile/inner": "test:"}, None),
        ({"justfile": "test *args:\n  pytest"}, "just test"),
        ({"mise.toml": "[tasks.test]\nrun = 'x'"}, "mise run test"),
        ({"package.json": PACKAGE}, "npm test"),
        ({"package.json": PACKAGE, "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": PACKAGE, "bun.lockb": ""}, "bun run test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, None),
        ({"package.json": '{"scripts": {}, "directories": {"test": "spec"}}'}, None),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest"),
        ({"manage.py": ""}, "python manage.py test"),
        ({"tests/test_a.py": "import unittest\n"}, "python -m unittest discover -s tests"),
        ({"tests/test_a.py": "from unittest.mock import Mock\n"}, "pytest"),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
        ({"build.gradle.kts": ""}, "gradle test"),
        ({"Shop.sln": ""}, "dotnet test"),
        ({".rspec": "", "Gemfile": ""}, "bundle exec rspec"),
        ({"phpunit.xml.dist": ""}, "vendor/bin/phpunit"),
    ],
)
def test_command(tmp_path, files, expected):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    assert find_test_command(tmp_path) == expected


@pytest.mark.parametrize(
    ("top", "expected"),
    [({"bun.lock": ""}, "bun run test"), ({"package.json": '{"packageManager": "pnpm@9.0.0"}'}, "pnpm test")],
)
def test_a_member_of_a_workspace_uses_its_package_manager(tmp_path, top, expected):
    write_files(tmp_path, {".git/HEAD": "", "packages/cart/package.json": PACKAGE, **top})
    assert find_test_command(tmp_path / "packages/cart") == expected
