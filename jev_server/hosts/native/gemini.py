"""Gemini CLI. A result is `{llmContent, returnDisplay, error?}`."""

from collections.abc import Iterable
from typing import Any

from jev_server.hosts.native import translator as native
from jev_server.hosts.native.plans import read_plan
from jev_server.hosts.native.translator import Call, Prompt, Result, Translator, members, objects, plain_text, text_at
from jev_server.model import wire
from jev_server.model.text import Pattern

SHELL = "run_shell_command"
# The lines that may follow a command's output, last first. Reading from the end keeps output from posing as them.
TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
MOVED = Pattern(r"Command (?:moved to|is running in(?: the)?) background")
CANCELLED = Pattern(r"Command was (?:automatically )?cancelled")
PASTED = "--- Content from referenced files ---"
TRUNCATED = "IMPORTANT: The file content has been truncated."
NOTICE = Pattern(r"System: |Please continue\.$", flags=0)


def read_result(call: Call, response: Any) -> Result:
    data = members(response)
    text = plain_text(data.get("llmContent")).strip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if call.name == SHELL and text.startswith("Output: "):
        return _finished(text.removeprefix("Output: "), bool(data.get("error")))
    if call.name == SHELL and MOVED.match(text):
        return Result("running")
    failed = data.get("error") or (call.name == SHELL and CANCELLED.match(text))
    return Result("error" if failed else "ok", output=text, data=data, partial=text.startswith(TRUNCATED))


def read_prompt(text: str) -> Prompt:
    """Only the user's words may grant anything. What hooks added comes wrapped, and the files of `@name` follow."""
    first, *others = text.partition(PASTED)[0].split("<hook_context>")
    words = (first + "".join(part.partition("</hook_context>")[2] for part in others)).strip()
    return Prompt(words, "system" if NOTICE.match(words) else "user")


def _finished(output: str, failed: bool) -> Result:
    trailer = {}
    for name in TRAILER:
        rest, _, last = output.rpartition("\n")
        if last.startswith(f"{name}: "):
            output, trailer[name] = rest, last.removeprefix(f"{name}: ")
    output = "" if output == "(empty)" else output
    code = trailer.get("Exit Code", "")
    if code.isdecimal():
        return native.exited(int(code[:10]), output)
    # A success has no line for its exit code.
    return Result("error", output=output) if failed or "Signal" in trailer else native.exited(0, output)


def _plan_approved(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    verdict, _, path = (text_at(result.data, "returnDisplay") or "").partition(": ")
    if verdict == "Plan approved" and (plan := translator.read_file(path)):
        yield wire.PlanApproved(translator.session_id, read_plan(plan))


def _answered(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    answers = members(members(result.output).get("answers"))
    for index, question in enumerate(objects(call.input.get("questions"))):
        if answer := text_at(answers, str(index)):
            yield wire.TurnAmended(translator.session_id, answer, text_at(question, "question"))


GEMINI = native.Vocabulary(
    tools={SHELL: native.shell, "read_file": native.read, "write_file": native.write, "replace": native.replace},
    signals={
        "write_todos": native.todo_list("todos", "description"),
        "exit_plan_mode": _plan_approved,
        "ask_user": _answered,
    },
    read_result=read_result,
    read_prompt=read_prompt,
)
