"""`hook.pl` against a stand-in server, with a stand-in for `hook.py` that says how it was called."""

import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jev_server import hook
from jev_server.hosts import resident
from jev_server.hosts.install.hooks import PERL, PERL_OPTIONS, hook_command

pytestmark = pytest.mark.skipif(not hook_command("claude").startswith(PERL), reason="the hook is not in Perl here")

SCRIPT = Path(hook.__file__).with_suffix(".pl")
STAND_IN = ("sh", "-c", 'echo "$@"; cat; exit $STATUS', "sh", "/v/hook.py", "claude")
PAYLOAD = '{"text": "é\\n"}\r\n'.encode() + b"\xff\0" * 500_000


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # `tmp_path` may be too long for a socket's address.
        yield folder


def call(environment, script=SCRIPT, command=STAND_IN):
    environment = {"PATH": os.defpath, "STATUS": "0", **environment}
    return subprocess.run([PERL, PERL_OPTIONS, script, *command], input=PAYLOAD, env=environment, capture_output=True)


def served(state, answer, environment, script=SCRIPT):
    """The event that arrived, and the finished hook. With no `answer` the server stays silent."""
    Path(state, "resident").mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as server, ThreadPoolExecutor() as threads:
        server.bind(f"{state}/resident/socket")
        server.listen()
        server.settimeout(20)
        running = threads.submit(call, environment, script)
        with server.accept()[0] as connection, connection.makefile("rb") as stream:
            event = stream.read()
            if answer is None:
                running.result()
            connection.sendall(answer) if answer else None
        return event, running.result()


@pytest.mark.parametrize(
    "variables",
    [{}, {"PERL_UNICODE": "SDA"}, {"PERLIO": ":crlf"}, {"PERL5OPT": "-MMissing"}, {"LANG": "C.UTF-8"}],
    ids=str,
)
def test_every_byte_passes_in_both_directions(variables, home):
    environment = {"JEV_STATE_DIR": home, "ODD": "é=\n", "EMPTY": "", **variables}
    answer = '{"a": "é"}\n'.encode() * 20_000
    event, done = served(home, b"  " + answer, environment)
    host, script, lines, payload = event.split(b"\0", 3)
    assert (host, script, payload) == (b"claude", b"/v/hook.py", PAYLOAD)
    assert resident._environment(lines.decode()) == {"PATH": os.defpath, "STATUS": "0", **environment}
    assert (done.returncode, done.stdout, done.stderr) == (0, answer, b"")


@pytest.mark.parametrize("names", [(), ("XDG_STATE_HOME",), ("XDG_STATE_HOME", "JEV_STATE_DIR")], ids=str)
def test_it_looks_where_the_server_listens(names, home):
    environment = {name: f"{home}/{number}" for number, name in enumerate(("HOME", *names))}
    code = "import jev_server.store.places as p; print(p.state_dir())"
    state = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()
    assert served(state, b"[]", environment)[1].stdout == b"[]"


def test_claude_code_is_given_no_empty_answer(home):
    assert served(home, b" {}", {"JEV_STATE_DIR": home})[1].stdout == b""


@pytest.mark.parametrize("state", ["", "a long name " * 10], ids=["no server", "too long for an address"])
def test_python_gets_the_event_that_reaches_no_server(state, home):
    done = call({"JEV_STATE_DIR": f"{home}/{state}"})
    assert (done.returncode, done.stdout) == (0, b"/v/hook.py claude\n" + PAYLOAD)


@pytest.mark.parametrize("answer", [b"", b"  "], ids=["at once", "after signs of life"])
def test_python_gets_the_event_on_which_the_server_hangs_up(answer, home):
    assert served(home, answer, {"JEV_STATE_DIR": home})[1].stdout == b"/v/hook.py claude\n" + PAYLOAD


def test_python_is_told_of_a_frozen_server(home):
    impatient = Path(home, "hook.pl")
    impatient.write_text(SCRIPT.read_text().replace("(1, 1, 1, 10)", "(1, 1, 1, 2)"))
    assert served(home, None, {"JEV_STATE_DIR": home}, impatient)[1].stdout == b"/v/hook.py claude timeout\n" + PAYLOAD


def test_no_failure_of_python_is_a_refusal(home):
    assert call({"HOME": home, "STATUS": "2"}).returncode == 1
    assert call({"HOME": home}, command=(f"{home}/gone", "hook.py", "claude")).returncode == 1
