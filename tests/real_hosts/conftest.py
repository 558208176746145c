import socket
import threading
from importlib import import_module
from pathlib import Path

import pytest

from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import ScriptedModel

DRIVERS = sorted(path.stem for path in Path(__file__).with_name("drivers").glob("[a-z]*.py"))
FILES = {
    "calc.py": "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a + a\n",
    "test_calc.py": (
        "import unittest\n\nimport calc\n\n\nclass CalcTest(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n\n"
        "    def test_double(self):\n        self.assertEqual(calc.double(4), 8)\n"
    ),
}


def pytest_addoption(parser):
    parser.addoption("--hosts", default=" ".join(DRIVERS), help="the hosts to test, separated by spaces")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*methods): runs on the hosts whose driver has these methods")
    config.addinivalue_line("markers", "only(*hosts): runs on these hosts")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError("Real hosts only run in the sandbox: use `make test-hosts`.")


def pytest_generate_tests(metafunc):
    if "host" in metafunc.fixturenames:
        needs = [method for mark in metafunc.definition.iter_markers("needs") for method in mark.args]
        chosen = [name for name in metafunc.config.getoption("hosts").split() if name != "acp"]
        for mark in metafunc.definition.iter_markers("only"):
            chosen = [name for name in chosen if name in mark.args]
        able = [name for name in chosen if all(hasattr(driver(name), method) for method in needs)]
        metafunc.parametrize("host", able, indirect=True)


def pytest_collection_modifyitems(items):
    """A test that none of the chosen hosts can play does not apply, and is not shown as skipped."""
    items[:] = [
        item for item in items if "host" not in item.fixturenames or isinstance(item.callspec.params["host"], str)
    ]


def driver(name):
    return import_module(f"tests.real_hosts.drivers.{name}").Driver


@pytest.fixture
def model(tmp_path):
    with ScriptedModel(tmp_path / "model.jsonl") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def host(request, tmp_path, model):
    """A host wired by our own `install`."""
    host = driver(request.param)(tmp_path, model)
    lay_out(host)
    host.call(JEV_SERVER, "install", request.param)
    host.trust()
    return host


def lay_out(host):
    """A repository with one bug and an empty remote."""
    host.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    for name, text in FILES.items():
        host.write(host.project / name, text)
    host.call("git", "init", "-q", "--bare", host.folder / "remote.git")
    host.call("git", "init", "-q", "-b", "main")
    host.call("git", "remote", "add", "origin", host.folder / "remote.git")
    host.call("git", "add", ".")
    host.call("git", "commit", "-q", "-m", "Start")
    host.configure()
