"""What is kept of a script that the agent writes, since its text is not, and what a later command then runs."""

import posixpath

from attrs import evolve

from jev_server.model.files import Script
from jev_server.model.paths import resolve
from jev_server.model.session import Session
from jev_server.programs.acts.commands import command_acts
from jev_server.programs.scripts import inline_code, read_script
from jev_server.record.ownership import UNSEEN
from jev_server.record.reading import Part
from jev_server.shell.reader import read_line

MAX_SHELL_CHARS = 20_000
MAX_WRITES = 20


def summarise(path: str, text: str, home: str, earlier: Script | None = None) -> Script:
    """With `earlier`, the text is an addition to that script."""
    script = read_script(text, path.endswith(".py"))
    if path.endswith((".sh", ".bash")):
        commands = read_line(text[:MAX_SHELL_CHARS], posixpath.dirname(path), home)
        kinds = (kind for each in commands for kind in Part(each, tuple(command_acts(each))).kinds)
        script = evolve(script, acts=tuple(dict.fromkeys(kinds)))
    if not earlier:
        return script
    acts = tuple(dict.fromkeys((*earlier.acts, *script.acts)))
    return Script((*earlier.writes, *script.writes)[:MAX_WRITES], earlier.standalone and script.standalone, acts)


def script_of(session: Session, part: Part) -> Script:
    """From when the agent wrote the file that the command runs, or from the code on its line."""
    command, check = part.command, part.check
    if command.inert:
        return Script()
    state = session.files.get(check.first_target if check else resolve(command.cwd, command.argv[0]), UNSEEN)
    if state.touched:
        return state.script or Script()
    code = inline_code(command) if check and check.kind == "script" else None
    return read_script(code, command.program == "python") if code else Script()
