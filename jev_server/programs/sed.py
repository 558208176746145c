"""A simple `sed -i` read as an ordinary edit, for a workspace whose files cannot be seen."""

from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.text import Pattern

ADDRESS = r"(?:\d+(?:,\d+)?|\$|/(?:[^/\\]|\\.)*/)? ?"
SUBSTITUTION = Pattern(rf"{ADDRESS}s([/|#@,:!])((?:(?!\1)[^\\]|\\.)*)\1((?:(?!\1)[^\\]|\\.)*)\1g?", 0)
INSERTION = Pattern(rf"(?s){ADDRESS}[ai](?:\\\n?| )?(.*)", 0)
TRAILING_SPACE = Pattern(r"(?:\[\[:(?:space|blank):\]\]|\[ ?\\t ?\]|\\s|\\r| )(?:\*|\\?\+)?\$", 0)
ESCAPE = Pattern(r"\\(.)", 0)
MAX_SCRIPT_CHARS = 5000


def read_sed(command: Command) -> tuple[str, str] | None:
    """The text that goes and the text that comes, if the command has one script and it is plain enough."""
    scripts = [word for word in command.argv[1:] if word and not word.startswith("-")]
    if command.program != "sed" or command.argv.count("-e") > 1 or not scripts:
        return None
    script = scripts[0]
    if UNKNOWN in script or len(script) > MAX_SCRIPT_CHARS:
        return None
    if found := SUBSTITUTION.fullmatch(script):
        old, new = found[2], found[3]
        if TRAILING_SPACE.fullmatch(old) and not new:
            return "", ""
        # Only the part before the match shows whether a comment or a string is open, and that is not seen.
        return (_plain(old), _plain(new)) if old.strip("^$") and new.strip() else None
    found = INSERTION.fullmatch(script)
    return ("", _plain(found[1]) + "\n") if found else None


def _plain(text: str) -> str:
    return ESCAPE.sub(lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)
