"""What an inline script plainly does: the named paths that it writes or deletes, and the commands that it starts."""

import shlex
from collections.abc import Iterator

from jev_server.model.commands import Command, Effect, EffectKind
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import query_deeds
from jev_server.programs.acts.network import request_deeds
from jev_server.shell.effects import placed
from jev_server.shell.options import sort_words

INTERPRETERS = word_set("bun deno node perl php pypy python ruby")
CODE_OPTIONS = ("-c", "-e", "-E", "--eval", "-p", "-r")

# Strings become `§3`, and comments go, so that text which is only quoted matches nothing below.
STRING = Pattern(
    r"""(?s)(?<!\S)(?:#|//)[^\n]*|(?:\b[rbfu]{1,2})?(?:\"\"\"(.*?)(?:\"\"\"|\Z)|'''(.*?)(?:'''|\Z)"""
    r"""|"((?:[^"\\\n]|\\.)*+)"?|'((?:[^'\\\n]|\\.)*+)'?|`([^`]*+)`?)|§"""
)
HOME = Pattern(r"(?:pathlib\.)?Path\.home\(\)|os\.homedir\(\)|Dir\.home|process\.env\.HOME", 0)
AS_PATH = Pattern(r"\b(?:(?:pathlib\.)?Path|(?:os\.path\.)?expanduser|str)\((§\d+)\)(?:\.expanduser\(\))?", 0)
ASSIGNED = Pattern(r"(?<![\w.])(\w+) ?= ?(?:(§\d+)(?=[ \t]*(?:[;\n]|$)))?|\bfor (\w+) in", 0)
VALUE = r"(§\d+|[a-zA-Z_]\w*)"
FIRST = rf"\(\s*{VALUE}\s*[,)]"
SECOND = rf"\([^(),]{{1,80}},\s*{VALUE}\s*[,)]"
OPENS = Pattern(rf"\b(?:f?open|openSync)\(\s*{VALUE}\s*,\s*(?:mode ?= ?)?§(\d+)|(?<![\w§]){VALUE}\.open\(§(\d+)", 0)
DELETES_TREE = Pattern(rf"\b(?:rmtree|rmSync|rmdirSync|fs\.rm|FileUtils\.rm_rf?){FIRST}", 0)
CALLS: tuple[tuple[EffectKind, Pattern], ...] = (
    ("edit", Pattern(rf"\b(?:write(?:Text)?File(?:Sync)?|file_put_contents|(?:File|Bun)\.write){FIRST}", 0)),
    ("edit", Pattern(rf"(?<![\w§]){VALUE}\.write_(?:text|bytes)\(", 0)),
    ("edit", Pattern(rf"\b(?:shutil\.(?:copy\w*|move)|os\.(?:rename|replace)|copyFileSync|renameSync){SECOND}", 0)),
    ("edit", Pattern(rf"\b(?:shutil\.move|os\.(?:rename|replace)|renameSync){FIRST}", 0)),
    ("append", Pattern(rf"\bappendFile(?:Sync)?{FIRST}", 0)),
    ("delete", Pattern(rf"\b(?:os\.remove|unlink(?:Sync)?|File\.delete){FIRST}", 0)),
    ("delete", Pattern(rf"(?<![\w§]){VALUE}\.unlink\((?!§)", 0)),
    ("delete", DELETES_TREE),
)
STARTS = Pattern(
    r"\b(?:system|popen|execSync|shell_exec|subprocess\.\w+)\(\s*(§\d+(?=\s*[,)])|\[(?:\s*§\d+\s*,?)++\s*\])", 0
)
REQUESTS = Pattern(rf"\b(?:requests|httpx|axios)\.(post|put|patch|delete){FIRST}", 0)
CONNECTS = Pattern(rf"\b(?:sqlite3|duckdb)\.connect{FIRST}", 0)
EXECUTES = Pattern(rf"\.execute(?:script)?{FIRST}", 0)
NUMBER = Pattern(r"§(\d+)")
LOADS = Pattern(r"(?m)(?:^|;)[ \t]*(?:from ([\w.]+) import|import ([\w., ]+))|\brequire\(?\s*§(\d+)", 0)
FILE_MODULES = word_set(
    "ast collections csv difflib fileinput fs glob io json os path pathlib re shutil sys textwrap tomllib"
)
EVALUATES = any_of(r"\b(?:exec|eval|system|popen|__import__)\(")


class InlineScript:
    def __init__(self, code: str, home: str) -> None:
        self.home = home
        self.strings: list[str] = ["~"]
        skeleton = HOME.sub(
            "§0", STRING.sub(lambda match: self._lift(match[match.lastindex or 0], match.lastindex), code)
        )
        self.skeleton = AS_PATH.sub(r"\1", AS_PATH.sub(r"\1", skeleton))

    @classmethod
    def of(cls, command: Command, home: str) -> "InlineScript | None":
        if command.program not in INTERPRETERS:
            return None
        arguments = sort_words(command.argv[1:], CODE_OPTIONS, leading=True)
        reads_input = arguments.operands[:1] in ([], ["-"]) and not arguments.has("-m")
        code = arguments.value(*CODE_OPTIONS) or (command.stdin if reads_input else None)
        return cls(code, home) if code else None

    def effects(self, cwd: str) -> list[Effect]:
        found = []
        for match in OPENS.finditer(self.skeleton):
            if set(self.strings[int(match[2] or match[4])]) & set("wax+"):
                found += [Effect("edit", path) for path in self._paths(match[1] or match[3], match.start())]
        for kind, pattern in CALLS:
            for match in pattern.finditer(self.skeleton):
                paths = self._paths(match[1], match.start())
                found += [Effect(kind, path, recursive=pattern is DELETES_TREE) for path in paths]
        return [placed(effect, cwd) for effect in found]

    def lines(self) -> Iterator[str]:
        for match in STARTS.finditer(self.skeleton):
            words = [self.strings[int(number[1])] for number in NUMBER.finditer(match[1])]
            yield shlex.join(words) if match[1].startswith("[") else words[0]

    def deeds(self, program: str) -> list[Act]:
        found = []
        for match in REQUESTS.finditer(self.skeleton):
            found += request_deeds(
                program, match[1].upper(), self._values(match[2], match.start()), " ".join(self.strings)
            )
        if "connect(" in self.skeleton and (self.databases() or not CONNECTS.search(self.skeleton)):
            queries = [
                text for match in EXECUTES.finditer(self.skeleton) for text in self._values(match[1], match.start())
            ]
            found += query_deeds(program, ";".join(queries))
        return found

    def databases(self) -> list[str]:
        paths = [path for match in CONNECTS.finditer(self.skeleton) for path in self._paths(match[1], match.start())]
        return [path for path in paths if path != ":memory:"]

    def only_handles_files(self) -> bool:
        loaded = {
            name.split()[0].split(".")[0].removeprefix("node:")
            for match in LOADS.finditer(self.skeleton)
            for name in (match[1] or match[2] or self.strings[int(match[3])]).split(",")
            if name.strip()
        }
        return loaded <= FILE_MODULES and not EVALUATES.search(self.skeleton)

    def _lift(self, text: str, group: int | None) -> str:
        if group is None:
            return ""
        self.strings.append(text)
        return f"§{len(self.strings) - 1}"

    def _values(self, token: str, position: int) -> list[str]:
        """A name counts if its latest assignment, not far above, is a plain string."""
        if not token.startswith("§"):
            above = ASSIGNED.finditer(self.skeleton[max(0, position - 2000) : position])
            token = next(reversed([match[2] or "" for match in above if token in (match[1], match[3])]), "")
        return [self.strings[int(token[1:])]] if token else []

    def _paths(self, token: str, position: int) -> list[str]:
        texts = [text for text in self._values(token, position) if text and "{" not in text and "\n" not in text]
        return [self.home + text[1:] if text == "~" or text.startswith("~/") else text for text in texts]
