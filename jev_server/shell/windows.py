"""The words of PowerShell and cmd commands, where a backslash is no escape."""

import re

from jev_server.model.commands import UNKNOWN
from jev_server.model.text import Pattern
from jev_server.shell.pieces import rough_words

WINDOWS_COMMAND = Pattern(
    r"(?:(?:remove|copy|move|new)-item|(?:set|add)-content|out-file|get-childitem|set-location|gci|ri|del|erase|rd"
    r"|cmd(?:\.exe)?(?= +/+[ck] +[a-z])|rmdir(?=.* /s\b)|(?:rm|rmdir)(?=.* -(?:recurse|force|fo)\b))\s"
)
VARIABLE = Pattern(r"%(\w+)%|\$\{?env:(\w+)\}?|\$(\w+)|^~")
HOMES = ("userprofile", "home", "homepath", "~")
FOLDERS = {"temp": "/tmp", "tmp": "/tmp", "systemdrive": "C:", "systemroot": "C:/Windows", "windir": "C:/Windows"}


def windows_words(text: str, home: str) -> list[str]:
    def value(match: re.Match[str]) -> str:
        name = (match[1] or match[2] or match[3] or "~").lower()
        return home if name in HOMES else "." if name == "pwd" else FOLDERS.get(name, UNKNOWN)

    return [VARIABLE.sub(value, word).replace("\\", "/") for word in rough_words(text)]
