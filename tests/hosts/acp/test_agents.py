"""What each agent's reports come to."""

import pytest

from jev_server.hosts.acp.agents import agent_named
from jev_server.hosts.acp.calls import Report, file_tools
from jev_server.model.wire import DeleteTool, EditTool, PatchTool, ReadTool, ShellTool
from tests.hosts.acp.scene import FAILED, PASSED, content


def report(*updates):
    whole = Report("c")
    for update in updates:
        whole.take(update, {})
    return whole


def copilot(text, **end):
    return {"rawOutput": {"content": text, "contents": [{"type": "shell_exit", "shellId": "0", **end}] * bool(end)}}


FAILS = {"status": "failed"}
RESULTS = {
    "unknown: no code": ("x", {"content": content("```sh\nout\n```")}, ("ok", None, "out")),
    "unknown: failed": ("x", {**FAILS, "rawOutput": {"stdout": "a", "stderr": "b"}}, ("error", None, "a\nb")),
    "unknown: a member that only looks like a code": ("x", {"rawOutput": {"exitCode": 0}}, ("ok", None, "")),
    "unknown: background": ("x", {"rawInput": {"is_background": True}}, ("running", None, "")),
    "unknown: its own terminal": (
        "x",
        {"_meta": {"terminal_output": {"data": "out"}, "terminal_exit": {"exit_code": 3}}},
        ("error", 3, "out"),
    ),
    "gemini: output hides the code": ("gemini-cli", {"content": content("out")}, ("ok", None, "out")),
    "gemini: silent failure": ("gemini-cli", {"content": content("Command exited with code: 3")}, ("error", 3, "")),
    "gemini: silence": ("gemini-cli", {"content": []}, ("ok", None, "")),
    "qwen": ("qwen-code", {**FAILS, "rawOutput": {"exitCode": 3, "output": "out"}}, ("error", 3, "out")),
    "claude: failure": ("claude-agent-acp", {**FAILS, "rawOutput": "Exit code 3\nout"}, ("error", 3, "out")),
    "claude: pass": ("claude-agent-acp", {"rawOutput": "out"}, ("ok", 0, "out")),
    "opencode": ("OpenCode", {"rawOutput": {"output": "out", "metadata": {"exit": 3}}}, ("error", 3, "out")),
    "opencode: killed": ("OpenCode", {"rawOutput": {"output": "", "metadata": {"exit": None}}}, ("error", None, "")),
    "copilot": ("Copilot", copilot("out<shellId: 0 completed with exit code 3>", exitCode=3), ("error", 3, "out")),
    "copilot: slow": ("Copilot", copilot("<command with shellId: 0 is still running>"), ("running", None, "")),
    "cline": ("cline", {"rawOutput": [{"result": "out", "error": "Command exited with code 3"}]}, ("error", 3, "out")),
    "cline: pass": ("cline", {"rawOutput": [{"result": "out", "success": True}]}, ("ok", 0, "out")),
}
COMMANDS = {
    "words": ("x", {"rawInput": {"command": ["sh", "-c", "a b"], "cwd": "/w"}}, [ShellTool("sh -c 'a b'", "/w")]),
    "several": ("cline", {"rawInput": {"commands": ["a", "b"]}}, [ShellTool("a"), ShellTool("b")]),
    "a line and its parts": ("x", {"rawInput": {"command": "a; b", "commands": ["a", "b"]}}, [ShellTool("a; b")]),
    "a title": ("x", {"title": "CI=1 make"}, [ShellTool("CI=1 make")]),
    "a quoted title": ("x", {"title": "Run `make`"}, [ShellTool("make")]),
    "a description": ("x", {"title": "Run the tests"}, []),
    "gemini": ("gemini-cli", {"title": "Rscript a", "content": content("[in w] (d)")}, [ShellTool("Rscript a", "w")]),
}
DIFF = [{"type": "diff", "path": "/a", "oldText": "old", "newText": "new"}]
PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch"
FILES = {
    "a diff": ({"kind": "edit", "content": DIFF}, EditTool("/a", "old", "new")),
    "a whole file": (
        {"kind": "edit", "content": DIFF, "rawInput": {"filePath": "/a", "content": "new"}},
        EditTool("/a", None, "new"),
    ),
    "a patch": ({"kind": "other", "rawInput": PATCH}, PatchTool(PATCH)),
    "only a place": ({"kind": "edit", "locations": [{"path": "/a"}]}, EditTool("/a", "", None)),
    "a deletion": ({"kind": "delete", "locations": [{"path": "/a"}]}, DeleteTool("/a")),
    "some lines": ({"kind": "read", "rawInput": {"path": "/a", "limit": 5}}, ReadTool("/a", True)),
    "from a later line": ({"kind": "read", "rawInput": {"path": "/a", "offset": 2}}, ReadTool("/a", True)),
    "a range": ({"kind": "read", "rawInput": {"path": "/a", "view_range": [1, 9]}}, ReadTool("/a", True)),
    "from the first line": ({"kind": "read", "rawInput": {"path": "/a", "offset": 1}}, ReadTool("/a")),
    "to the last line": ({"kind": "read", "rawInput": {"path": "/a", "start_line": 1, "end_line": -1}}, ReadTool("/a")),
    "a range of all": ({"kind": "read", "rawInput": {"path": "/a", "view_range": [1, -1]}}, ReadTool("/a")),
}


@pytest.mark.parametrize("name", RESULTS)
def test_results(name):
    agent, update, expected = RESULTS[name]
    result = agent_named(agent).result(
        report({"content": content("About to run")}, {"status": "completed", **update}), 0
    )
    assert (result.status, result.exit_code, result.output) == expected


@pytest.mark.parametrize("name", COMMANDS)
def test_commands(name):
    agent, update, expected = COMMANDS[name]
    assert agent_named(agent).commands(report(update)) == expected


@pytest.mark.parametrize("name", FILES)
def test_files(name):
    update, expected = FILES[name]
    assert list(file_tools(report(update, {"status": "completed", "content": content("Done")}))) == [expected]


@pytest.mark.parametrize(
    ("command", "output", "passes"),
    [
        ("pytest", PASSED, True),
        ("pytest", FAILED, False),
        ("pytest", "collected 3 items\n\ntests/test_price.py .", False),
        ("make test", "Starting", False),
        ("python shop/price.py", "", False),
    ],
)
async def test_completed_is_no_pass(scene, command, output, passes):
    await scene.prompt("Fix net.")
    await scene.edit()
    await scene.run(command, output)
    await scene.end("I changed the rate.")
    assert passes == scene.notices()[-1].startswith("[jev-server] ✓")


async def test_a_run_in_the_editors_terminal_has_its_exit_code(scene):
    await scene.prompt("Fix net.")
    await scene.edit()
    for method, params, result in [
        ("create", {"command": "pytest", "args": ["-q"]}, {"terminalId": "t"}),
        ("output", {"terminalId": "t"}, {"output": "", "truncated": False}),
        ("wait_for_exit", {"terminalId": "t"}, {"exitCode": 1}),
    ]:
        await scene.agent(id=7, method=f"terminal/{method}", params={"sessionId": "s", **params})
        await scene.editor(id=7, result=result)
    await scene.call({"kind": "execute", "title": "Test", "content": [{"type": "terminal", "terminalId": "t"}]}, {})
    await scene.end("All tests pass.")
    assert "`pytest -q` failed" in scene.steers()[0]


async def test_a_slow_command_of_copilots_counts_when_its_end_is_read(unopened):
    scene = await unopened.open("Copilot")
    await scene.prompt("Fix net.")
    await scene.edit()
    await scene.call({"kind": "execute", "rawInput": {"command": "pytest"}}, RESULTS["copilot: slow"][1])
    await scene.call({"kind": "read", "rawInput": {"shellId": "0"}}, copilot(PASSED, exitCode=0))
    await scene.end("All tests pass.")
    assert scene.notices() == ["[jev-server] ✓ pytest: 3 passed on the final code"]


async def test_work_that_the_editor_does_outside_any_call(scene):
    await scene.prompt("Fix net.")
    write = {"sessionId": "s", "path": str(path := scene.folder / "shop/price.py"), "content": "rate = 1\n"}
    await scene.agent(id=7, method="fs/write_text_file", params=write)
    path.write_text(write["content"])
    await scene.editor(id=7, result=None)
    await scene.agent(id=8, method="terminal/create", params={"sessionId": "s", "command": "pytest"})
    await scene.editor(id=8, result={"terminalId": "t"})
    await scene.end("All tests pass.")
    assert scene.session().files[str(path)].touched
    assert scene.steers() == []
    assert "does not show" in scene.notices()[0]


async def test_an_approved_plan_declares_its_checks(scene):
    await scene.prompt("Fix net.")
    await scene.call({"kind": "switch_mode", "rawInput": {"plan": "Fix it.\n\n## Verification\n- `pytest -x`"}}, {})
    await scene.edit()
    await scene.end("I changed the rate.")
    assert "pytest -x" in scene.steers()[0]
