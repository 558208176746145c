"""Wiring the JavaScript hosts. tests/real_hosts shows that the real programs load what is written here."""

import json
import re
import subprocess
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
import yaml

from jev_server import __version__
from jev_server.hosts.install.files import apply, effective
from jev_server.hosts.install.plugins import INSTALLERS
from jev_server.model.codec import InvalidInput

CHECKOUT = Path(__file__).parents[2]
ENTRY = {"insert": [{"id": "jev-server", "name": "./jev-server.mjs"}]}
LOADERS = [
    ("dsh", "user", ".dsh/jev-server.mjs"),
    ("dsh", "project", "my project/.dsh/jev-server.mjs"),
    ("opencode", "user", ".config/opencode/plugins/jev-server.js"),
    ("opencode", "project", "my project/.opencode/plugins/jev-server.js"),
    ("pi", "user", ".pi/agent/extensions/jev-server.js"),
    ("pi", "project", "my project/.pi/extensions/jev-server.js"),
]
PATCHES = {
    "block": "# Mine.\n- id: tool-web\n  disabled: true # No network.\n",
    "indented": "---\n  - id: a\n  - id: b",
    "code": "- id: llm\n  config:\n    key: !!js process.env.KEY\n",
    "other insert": "- insert:\n    - id: mine\n      name: ./mine.mjs\n",
    "empty list": "# Your patch layer.\n[]\n",
    "json": '[\n  {"id": "a", "disabled": true}\n]\n',
    "bom and crlf": "\ufeff- id: a\r\n  name: 插件\r\n- id: b\r\n",
    "bom and comment": "\ufeff# 插件\r\n- id: a\r\n",
    "anchored": "&all\n- id: a\n",
}


class AnyTag(yaml.SafeLoader):
    yaml_constructors = yaml.SafeLoader.yaml_constructors | {"tag:yaml.org,2002:js": lambda loader, node: node.value}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in ("DSH_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "home"


@pytest.fixture
def patch(home):
    (home / ".dsh").mkdir(parents=True)
    return home / ".dsh/cordis.patch.yml"


def carry_out(step, project=None):
    changes = effective(step(project))
    for change in changes:
        apply(change)
    return changes


def constant(loader, name):
    return json.loads(re.search(f"const {name} = (.*);", loader.read_text())[1])


@pytest.mark.parametrize(("host", "scope", "loader"), LOADERS)
def test_install_can_be_repeated_and_undone(home, host, scope, loader):
    row, project = INSTALLERS[host], home / "my project" if scope == "project" else None
    assert not carry_out(row.uninstall, project)
    carry_out(row.install, project)
    assert Path(unquote(urlparse(constant(home / loader, "PLUGIN")).path)).stem == host
    assert not carry_out(row.install, project)
    carry_out(row.uninstall, project)
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(
    ("host", "variable"), [("dsh", "DSH_HOME"), ("opencode", "XDG_CONFIG_HOME"), ("pi", "PI_CODING_AGENT_DIR")]
)
def test_the_hosts_own_variable_moves_the_files(tmp_path, monkeypatch, host, variable):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert all(change.path.is_relative_to(tmp_path / "moved") for change in carry_out(INSTALLERS[host].install))


def test_the_loader_starts_our_server_whatever_the_workspace_holds(home, tmp_path):
    (tmp_path / "jev_server.py").write_text("raise SystemExit('the workspace was imported')")
    (change,) = carry_out(INSTALLERS["pi"].install)
    command = [*constant(change.path, "SERVER"), "--version"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={"PYTHONPATH": "."}, text=True)
    assert printed.strip() == f"jev-server {__version__}"
    assert Path(unquote(urlparse(constant(change.path, "PLUGIN")).path)).is_file()


def test_someone_elses_file_is_neither_replaced_nor_removed(home):
    theirs = home / ".pi/agent/extensions/jev-server.js"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("export default () => {};")
    with pytest.raises(InvalidInput, match=r"jev-server\.js was not written by"):
        INSTALLERS["pi"].install(None)
    assert not carry_out(INSTALLERS["pi"].uninstall)


@pytest.mark.parametrize("text", PATCHES.values(), ids=PATCHES)
def test_a_dsh_patch_keeps_its_meaning_and_comes_back_byte_for_byte(patch, text):
    patch.write_bytes(text.encode())
    carry_out(INSTALLERS["dsh"].install)
    assert yaml.load(patch.read_bytes(), AnyTag) == [ENTRY, *yaml.load(text, AnyTag)]
    assert not carry_out(INSTALLERS["dsh"].install)
    carry_out(INSTALLERS["dsh"].uninstall)
    assert patch.read_bytes() == text.encode()


OURS = "- insert:\n    - id: jev-server\n      name: ./jev-server.mjs\n"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"{OURS}- id: a\n", "- id: a\n"),
        (f"- id: a\n{OURS}# About b.\n- id: b\n", "- id: a\n# About b.\n- id: b\n"),
        (f"- id: a\n{OURS}", "- id: a\n"),
        (f"# Mine.\n{OURS}", "# Mine.\n[]\n"),
        (f'[{{"id": "a"}}, {json.dumps(ENTRY)}]', '[{"id": "a"}, ]'),
    ],
)
def test_our_entry_is_found_after_the_patch_was_reformatted(patch, text, left):
    patch.write_text(text)
    carry_out(INSTALLERS["dsh"].uninstall)
    assert patch.read_text() == left


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b"- id: [a\n", "is not YAML"), (b"id: a\n", "must hold a list"), ("[]".encode("utf-16"), "is not UTF-8")],
)
def test_a_dsh_patch_that_cannot_be_read_is_refused(patch, content, problem):
    patch.write_bytes(content)
    for step in (INSTALLERS["dsh"].install, INSTALLERS["dsh"].uninstall):
        with pytest.raises(InvalidInput, match=rf"cordis\.patch\.yml {problem}"):
            step(None)


def test_the_wheel_carries_every_module_that_a_plugin_imports():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    shipped = [CHECKOUT / source for source in wheel["force-include"] if source.startswith("editors/node")]
    modules = [module for path in shipped for module in (path.glob("*.js") if path.is_dir() else [path])]
    imported = {
        (module.parent / name).resolve()
        for module in modules
        for name in re.findall(r'^(?:import|export) .* from "(\.[^"]+)"', module.read_text(), re.MULTILINE)
    }
    assert imported
    assert imported <= set(modules)
