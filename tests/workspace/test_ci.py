"""The checks that are read from a project's CI files."""

import pytest

from jev_server.workspace.ci import ci_checks
from tests.support.repository import write_files

WORKFLOW = ".github/workflows/ci.yml"


def job(*steps, on="[push]", extra=""):
    return f"on: {on}\njobs:\n  a:\n{extra}    steps:\n" + "".join(f"      - {step}\n" for step in steps)


CASES = {
    "only checks are taken": (job("run: npm ci", "run: npm run lint", "run: ./deploy.sh"), ["npm run lint"]),
    "a script gives each of its checks": (
        job("run: |\n          cargo fmt --check\n          cargo clippy \\\n            --all-targets"),
        ["cargo fmt --check", "cargo clippy --all-targets"],
    ),
    "a job's folder": (
        job("run: npm test", extra="    defaults: { run: { working-directory: web app } }\n"),
        ["cd 'web app' && npm test"],
    ),
    "a folder outside the project": (job("run: cd .. && pytest"), []),
    "an action that stands for a command": (job("uses: astral-sh/ruff-action@v3"), ["ruff check"]),
    "a matrix or a variable": (job("run: tox -e ${{ matrix.env }}", "run: pytest $ARGS"), []),
    "a step that may fail": (job("{ run: mypy ., continue-on-error: true }"), []),
    "a workflow for tags": (job("run: pytest", on="{ push: { tags: [v1] } }"), []),
    "a workflow on a schedule": (job("run: pytest", on="schedule"), []),
    "saved on Windows": ("\ufeff" + job("run: pytest").replace("\n", "\r\n"), ["pytest"]),
    "no YAML": ("jobs: [", []),
    "other shapes": ("on: [push, [x]]\njobs: { a: 1, b: { steps: [1, { run: [x] }] } }", []),
    "nested too deep for Python": ("[" * 2000 + "]" * 2000, []),
    "nested without end": ("[" * 100_000, []),
}


@pytest.mark.parametrize("compiled", [True, False], ids=["with libyaml", "without"])
@pytest.mark.parametrize("name", CASES)
def test_github_workflow(name, compiled, tmp_path, monkeypatch):
    text, expected = CASES[name]
    if not compiled:
        monkeypatch.setattr("yaml.__with_libyaml__", False)
        monkeypatch.delattr("yaml.CBaseLoader", raising=False)
    write_files(tmp_path, {WORKFLOW: text})
    assert list(ci_checks(tmp_path.as_posix())) == expected


def test_gitlab_jobs_that_always_run(tmp_path):
    pipeline = (
        "stages: [test]\nunit: { script: [go vet ./..., go test ./...] }\nslow: { when: manual, script: pytest }\n"
    )
    write_files(tmp_path, {".gitlab-ci.yml": pipeline})
    assert ci_checks(tmp_path.as_posix()) == ("go vet ./...", "go test ./...")
