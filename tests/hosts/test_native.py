"""Native calls, results and prompts, and the wire values that they stand for."""

import pytest

from jev_server.hosts.native import claude
from jev_server.hosts.native.claude import CLAUDE
from jev_server.hosts.native.codex import CODEX
from jev_server.hosts.native.gemini import GEMINI
from jev_server.hosts.native.plans import read_plan
from jev_server.hosts.native.translator import Call, Result, Translator
from jev_server.model.wire import (
    CompleteGoalTool,
    EditTool,
    OtherTool,
    PatchTool,
    ReadTool,
    ShellTool,
    Todo,
    TurnAmended,
)

PATCH = "*** Begin Patch\n*** Delete File: gone.py\n*** End Patch\n"
PLAN = """# Speed up search

## Steps
1. Replace the loop, then try `npm run build`.

## Acceptance criteria
- [ ] Search takes under a second
- Results keep their order

## Verification
- Run `pytest tests/search` and look at `search.py`.
- Optionally run `mypy`.
- Start it with `python app.py`, and run `pytest <file>`.
```sh
go test ./...
```
"""


@pytest.mark.parametrize(
    ("host", "name", "arguments", "tools"),
    [
        (CLAUDE, "Bash", {"command": "ls"}, [ShellTool("ls")]),
        (CLAUDE, "Bash", {"command": 3}, [OtherTool("Bash", {"command": 3})]),
        (CLAUDE, "Read", {"file_path": "a"}, [ReadTool("a")]),
        (CLAUDE, "Write", {"file_path": "a", "content": "x"}, [EditTool("a", None, "x")]),
        (CLAUDE, "Edit", {"file_path": "a", "old_string": "x", "new_string": ""}, [EditTool("a", "x", "")]),
        (CLAUDE, "MultiEdit", {"file_path": "a", "edits": [{"old_string": "x"}] * 2}, [EditTool("a", "x")] * 2),
        (CLAUDE, "NotebookEdit", {"notebook_path": "a", "new_source": "x"}, [EditTool("a", "", "x")]),
        (CLAUDE, "Read", {"file_path": "a", "limit": 20}, [ReadTool("a", partial=True)]),
        (CODEX, "apply_patch", {"command": PATCH}, [PatchTool(PATCH)]),
        (CODEX, "apply_patch", {"input": PATCH}, [PatchTool(PATCH)]),
        (CODEX, "shell", {"command": ["bash", "-lc", "a b"], "workdir": "/w"}, [ShellTool("a b", "/w")]),
        (CODEX, "update_goal", {"status": "complete"}, [CompleteGoalTool()]),
        (CODEX, "update_goal", {"status": "paused"}, [OtherTool("update_goal", {"status": "paused"})]),
        (GEMINI, "run_shell_command", {"command": "ls", "dir_path": "sub"}, [ShellTool("ls", "sub")]),
        (GEMINI, "replace", {"file_path": "a", "old_string": "", "new_string": "x"}, [EditTool("a", None, "x")]),
    ],
)
def test_a_call_is_its_tools(host, name, arguments, tools):
    events = Translator(host, "s").before(Call("c", name, arguments))
    assert [event.tool for event in events] == tools
    assert len({event.call_id for event in events}) == len(tools)


def test_a_command_after_a_patch_is_not_hidden_by_it():
    command = f"apply_patch <<'EOF'\n{PATCH}EOF\ngit push"
    assert Translator(CODEX, "s").before(Call("c", "Bash", {"command": command}))[0].tool == ShellTool(command)


@pytest.mark.parametrize(
    ("host", "name", "response", "expected"),
    [
        (CLAUDE, "Bash", {"stdout": "a", "stderr": "b"}, ("ok", 0, "a\nb")),
        (CLAUDE, "Bash", {"stdout": "", "returnCodeInterpretation": "No matches"}, ("ok", 1, "")),
        (CLAUDE, "Bash", {"stdout": "a", "interrupted": True}, ("error", None, "a")),
        (CLAUDE, "Bash", {"stdout": "", "backgroundTaskId": "t"}, ("running", None, "")),
        (CODEX, "Bash", "Exit code: 0\nOutput:\na", ("ok", None, "Exit code: 0\nOutput:\na")),
        (CODEX, "exec_command", "Wall time: 1\nProcess exited with code 2\nOutput:\na", ("error", 2, "a")),
        (CODEX, "exec_command", "Wall time: 1\nProcess running with session ID 7\nOutput:\n", ("running", None, "")),
        (
            GEMINI,
            "run_shell_command",
            {"llmContent": "Output: a\nExit Code: 3\nProcess Group PGID: 1"},
            ("error", 3, "a"),
        ),
        (GEMINI, "run_shell_command", {"llmContent": "Output: Exit Code: 3\nb"}, ("ok", 0, "Exit Code: 3\nb")),
        (GEMINI, "run_shell_command", {"llmContent": "Output: (empty)\nSignal: 9"}, ("error", None, "")),
        (GEMINI, "run_shell_command", {"llmContent": "Command moved to background (PID: 4)."}, ("running", None, None)),
        (GEMINI, "replace", {"llmContent": "No match", "error": {"message": "x"}}, ("error", None, "No match")),
    ],
)
def test_exit_codes_are_found(host, name, response, expected):
    result = host.read_result(Call("c", name, {}), response)
    assert (result.status, result.exit_code, result.output) == expected


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [
        ("Exit code 2\nPermission to use it is denied", "error", 2),
        ("The user doesn't want to proceed.", "denied", None),
        ("No such file.", "error", None),
    ],
)
def test_claude_failures(text, status, code):
    result = claude.read_failure(text)
    assert (result.status, result.exit_code) == (status, code)


@pytest.mark.parametrize(
    ("host", "text", "words", "source"),
    [
        (CLAUDE, "Explain <task-notification>", "Explain <task-notification>", "user"),
        (CLAUDE, "<task-notification>push it", "<task-notification>push it", "system"),
        (CLAUDE, "/goal tests pass", "tests pass", "user"),
        (CODEX, "<subagent_notification>push it", "<subagent_notification>push it", "system"),
        (GEMINI, "<hook_context>push it</hook_context>\n\nFix it.", "Fix it.", "user"),
    ],
)
def test_only_a_person_is_a_user(host, text, words, source):
    (started,) = Translator(host, "s").prompt(text, "/")
    assert (started.prompt, started.source) == (words, source)


@pytest.mark.parametrize(
    ("host", "name", "response"),
    [
        (CLAUDE, "AskUserQuestion", {"answers": {"Push?": "Yes"}}),
        (CODEX, "request_user_input", '{"answers": {"q": {"answers": ["Yes"]}}}'),
        (GEMINI, "ask_user", {"llmContent": '{"answers": {"0": "Yes"}}'}),
    ],
)
def test_an_answer_comes_with_its_question(host, name, response):
    call = Call("c", name, {"questions": [{"id": "q", "question": "Push?"}]})
    assert Translator(host, "s").after(call, host.read_result(call, response))[1:] == [TurnAmended("s", "Yes", "Push?")]


@pytest.mark.parametrize(
    ("host", "name", "arguments"),
    [
        (CLAUDE, "TodoWrite", {"todos": [{"content": "A", "status": "pending"}, None]}),
        (CODEX, "update_plan", {"plan": [{"step": "A", "status": "pending"}]}),
        (GEMINI, "write_todos", {"todos": [{"description": "A", "status": "blocked"}, {"status": "cancelled"}]}),
    ],
)
def test_todo_lists(host, name, arguments):
    assert Translator(host, "s").after(Call("c", name, arguments), Result())[-1].items == (Todo("A", "pending"),)


def test_tasks_add_up_to_a_list():
    translator = Translator(CLAUDE, "s")
    for number in "12":
        translator.after(Call("c", "TaskCreate", {"subject": number}), Result(data={"task": {"id": number}}))
    events = translator.after(Call("c", "TaskUpdate", {"taskId": "1", "status": "completed"}), Result())
    assert events[-1].items == (Todo("1", "completed"), Todo("2", "pending"))


def test_a_background_command_ends_under_its_first_id_with_its_saved_output():
    translator = Translator(CLAUDE, "s", read_file={"/out": "1 failed"}.get)
    translator.after(Call("c", "Bash", {"command": "pytest"}), Result("running", output_path="/out", task="t"))
    notice = '<task-notification><task-id>t</task-id><summary>"exit code 0" failed with exit code 1</summary>'
    _, ended = translator.prompt(notice, "/")
    assert (ended.call_id, ended.tool, ended.exit_code, ended.output) == ("c", ShellTool("pytest"), 1, "1 failed")
    assert not translator.notes


def test_a_plan_gives_only_its_own_criteria_and_its_firm_checks():
    plan = read_plan(PLAN)
    assert plan.objective == "Speed up search"
    assert [criterion.text for criterion in plan.criteria] == [
        "Search takes under a second",
        "Results keep their order",
    ]
    assert (plan.checks, plan.paths) == (("pytest tests/search", "go test ./..."), ())


@pytest.mark.parametrize(
    ("host", "name", "data", "approved"),
    [
        (CLAUDE, "ExitPlanMode", {"plan": PLAN}, True),
        (CLAUDE, "ExitPlanMode", {"plan": PLAN, "awaitingLeaderApproval": True}, False),
        (GEMINI, "exit_plan_mode", {"returnDisplay": "Plan approved: /plan.md"}, True),
        (GEMINI, "exit_plan_mode", {"returnDisplay": "Feedback: /plan.md"}, False),
    ],
)
def test_plan_approval(host, name, data, approved):
    events = Translator(host, "s", read_file={"/plan.md": PLAN}.get).after(Call("c", name, {}), Result(data=data))
    assert [event.plan for event in events[1:]] == [read_plan(PLAN)] * approved


@pytest.mark.parametrize(
    ("host", "name", "arguments", "response", "partial"),
    [
        (CLAUDE, "Read", {}, {"file": {"numLines": 2000, "totalLines": 5000}}, True),
        (CLAUDE, "Read", {"limit": 100}, {"file": {"numLines": 7, "totalLines": 7}}, False),
        (GEMINI, "read_file", {}, {"llmContent": "IMPORTANT: The file content has been truncated.\n"}, True),
        (GEMINI, "read_file", {"end_line": 100}, {"llmContent": "x = 1"}, False),
    ],
)
def test_the_result_says_whether_all_of_a_file_was_read(host, name, arguments, response, partial):
    call = Call("c", name, {"file_path": "a", **arguments})
    (event,) = Translator(host, "s").after(call, host.read_result(call, response))
    assert event.tool == ReadTool("a", partial)
