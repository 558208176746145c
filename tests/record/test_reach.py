"""Which files a run can have reached.

Each file in tests/data/reach holds a project, and rows of a name, a command, a file, the answer and perhaps the command
that would reach it. `built` means compiled and not run.
"""

import tomllib
from pathlib import Path

import pytest

from jev_server.model.checks import Run
from jev_server.model.edits import EditNote
from jev_server.model.project import Project
from jev_server.model.session import Session
from jev_server.model.world import Places
from jev_server.record.evidence import Evidence
from jev_server.record.reach import go, sources
from jev_server.record.reach.names import included
from jev_server.record.reach.runs import reach_of
from jev_server.record.reach.strength import strengths
from jev_server.record.runs import check_of
from jev_server.shell.reader import read_line
from jev_server.workspace.files import Workspace
from tests.support.repository import write_files

DATA = Path(__file__).parents[1] / "data/reach"
PROJECTS = {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(DATA.glob("*.toml"))}
CASES = [pytest.param(name, row[1:], id=f"{name}: {row[0]}") for name in PROJECTS for row in PROJECTS[name]["cases"]]


def scene(folder, project, line):
    write_files(folder, PROJECTS[project]["files"])
    root = folder.as_posix()
    evidence = Evidence(Session("s", cwd=root, live=True, project=Project(root)), Places(), 0)
    command = read_line(line, root, "/home/user")[-1]
    return evidence, Workspace(root), Run(check_of(command, ()), command.text, "passed", 0)


@pytest.mark.parametrize(("project", "row"), CASES)
def test_reach(tmp_path, project, row):
    line, name, expected, *command = row
    evidence, files, run = scene(tmp_path, project, line)
    evidence.owed = [(tmp_path / name).as_posix()]
    found = reach_of(evidence, files, run, evidence.owed[0])
    assert ("built" if found.compiled else {True: "yes", False: "no", None: "unknown"}[found.reached]) == expected
    assert not command or [file.command for file in strengths(evidence, files)] == command


@pytest.mark.parametrize(("limit", "value"), [("MOST_LOOKS", 10), ("MOST_CHARS", 10), ("LONGEST_LISTING", 2)])
def test_past_the_budget_nothing_is_sure(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(sources, limit, value)
    evidence, files, run = scene(tmp_path, "python", "pytest tests/test_price.py")
    assert reach_of(evidence, files, run, (tmp_path / "src/shop/basket.py").as_posix()).reached is None


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("pytest tests/test_price.py", "test_net", True),
        ("pytest tests/test_basket.py", "test_net", False),
        ("pytest tests/test_price.py -k 'net or tax'", "test_net", True),
        ("pytest tests/test_price.py -k rounding", "test_net", False),
        ("pytest tests/test_price.py -k price", "test_net", None),
        ("pytest tests/test_price.py::test_tax", "test_net", False),
        ("pytest --deselect tests/test_price.py::test_net", "test_net", False),
        ("pytest tests/test_price.py", "tests/test_basket.py", False),
        ("pytest", "tests/test_basket.py", True),
        ("pytest", "test_never_seen", None),
        ("make test", "test_net", None),
    ],
)
def test_whether_a_run_included_a_name(tmp_path, line, name, expected):
    evidence, files, run = scene(tmp_path, "python", line)
    evidence.session.edits.append(EditNote((tmp_path / "tests/test_price.py").as_posix(), 0, added_tests=("test_net",)))
    assert included(evidence, files, run, name) is expected


def test_a_file_name_that_is_no_plain_line_gives_no_command(tmp_path):
    evidence, files, _ = scene(tmp_path, "python", "pytest")
    write_files(tmp_path, {"tests/test_a\x1b[2J.py": ""})
    evidence.owed = [(tmp_path / "tests/test_a\x1b[2J.py").as_posix()]
    assert strengths(evidence, files)[0].command is None


def test_go_imports_are_read_to_their_end_and_no_further():
    names = tuple(f"example.com/plugins/number{number}" for number in range(500))
    block = "".join(f'\t_ "{name}"\n' for name in names)
    assert go.read_imports(f'package all\n\nimport "C"\nimport (\n{block})\n\nvar data = {"(" * 10**6}') == (
        "C",
        *names,
    )


MANIFESTS = (".json", ".toml", ".xml", "proj", ".sln", ".mod", ".txt", "Package.swift")
NONSENSE = [
    "\0",
    "[" * 5000,
    '{"workspaces": ["../*", 1, "\\u0000"], "scripts": {"test": "npm test"}, "bin": 1, "extends": [{}]}',
    "workspace = 1\npackage = []\nbin = [1]\ntarget = {a = 1}\npatch = {a = 1}",
    "<project><module>..</module><module>.</module><ProjectReference/></project>",
]


@pytest.mark.parametrize("text", NONSENSE, ids=range(len(NONSENSE)))
@pytest.mark.parametrize("project", PROJECTS)
def test_any_manifest_is_survived(tmp_path, project, text):
    broken = {name: text for name in PROJECTS[project]["files"] if name.endswith(MANIFESTS)}
    for _, line, name, *_ in PROJECTS[project]["cases"][::2]:
        evidence, files, run = scene(tmp_path, project, line)
        write_files(tmp_path, broken)
        evidence.owed = [(tmp_path / name).as_posix()]
        assert reach_of(evidence, files, run, evidence.owed[0]).reached in (True, False, None)
        assert [file.path for file in strengths(evidence, files)] == evidence.owed
