"""What a script plainly does: the paths that it writes or deletes, the commands that it starts, the modules it loads.

Nothing is parsed, since the languages are many. Strings are lifted out and comments dropped, and patterns for the
common library calls run over what is left. A name is followed to its latest plain assignment and no further, so a path
that is computed goes unseen.
"""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator

from jev_server.model.commands import Command, Effect, EffectKind
from jev_server.model.files import Script
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.databases import query_acts
from jev_server.programs.acts.network import request_acts
from jev_server.programs.file_kinds import file_kind
from jev_server.shell.effects import placed
from jev_server.shell.options import sort_words

INTERPRETERS = word_set("bun deno node perl php pypy python ruby")
CODE_OPTIONS = ("-c", "-e", "-E", "--eval", "-p", "-r")
MOST_CHARS = 100_000
MOST_WRITES = 20

# Strings become `§3`, and comments go, so that text which is only quoted matches nothing below.
STRING = Pattern(
    r"""(?s)(?=[#/rbfu"'`§])(?:(?<!\S)(?:#|//)[^\n]*|(?:\b[rbfu]{1,2})?(?:"{3}(.*?)(?:"{3}|\Z)|'{3}(.*?)(?:'{3}|\Z)"""
    r"""|"((?:[^"\\\n]++|\\.)*+)"?|'((?:[^'\\\n]++|\\.)*+)'?|`([^`]*+)`?)|§)"""
)
HOME = Pattern(r"(?:pathlib\.)?Path\.home\(\)|os\.homedir\(\)|Dir\.home|process\.env\.HOME", 0)
AS_PATH = Pattern(r"\b(?:(?:pathlib\.)?Path|(?:os\.path\.)?expanduser|str)\((§\d+)\)(?:\.expanduser\(\))?", 0)
ASSIGNED = Pattern(r"(?<![\w.])(\w+) ?= ?(?:(§\d+)(?=[ \t]*(?:[;\n]|$)))?|\bfor (\w+) in", 0)
VALUE = r"(§\d+|[a-zA-Z_]\w*)"
FIRST = rf"\bNAME\(\s*{VALUE}\s*[,)]"
SECOND = rf"\bNAME\([^(),]{{1,80}},\s*{VALUE}\s*[,)]"
RECEIVER = rf"(?<![\w§]){VALUE}NAME\("


class Calls:
    """Calls of some library functions. Most scripts name none of them, and then are not searched."""

    def __init__(self, names: str, form: str = FIRST) -> None:
        self.names = names.split()
        self.pattern = Pattern(form.replace("NAME", f"(?:{'|'.join(map(re.escape, self.names))})"), 0)

    def named_in(self, text: str) -> bool:
        return any(map(text.__contains__, self.names))

    def found_in(self, skeleton: str) -> Iterable[re.Match[str]]:
        return self.pattern.finditer(skeleton) if self.named_in(skeleton) else ()


MOVES = "shutil.move os.rename os.replace renameSync"
OPENS = (
    Calls("open( fopen( openSync(", rf"\bNAME\s*{VALUE}\s*,\s*(?:mode ?= ?)?§(\d+)"),
    Calls(".open", RECEIVER + r"§(\d+)"),
)
DELETES_TREE = Calls("rmtree rmSync rmdirSync fs.rm FileUtils.rm_r FileUtils.rm_rf")
CHANGES: tuple[tuple[EffectKind, Calls], ...] = (
    ("edit", Calls("writeFile writeFileSync writeTextFile writeTextFileSync WriteFile")),
    ("edit", Calls("file_put_contents File.write Bun.write")),
    ("edit", Calls(".write_text .write_bytes", RECEIVER)),
    ("edit", Calls(f"shutil.copy shutil.copy2 shutil.copyfile shutil.copytree copyFileSync {MOVES}", SECOND)),
    ("edit", Calls(MOVES)),
    ("edit", Calls("fileinput.input fileinput.FileInput", rf"\bNAME\(\s*{VALUE}\s*, ?inplace")),
    ("append", Calls("appendFile appendFileSync")),
    ("delete", Calls("os.remove unlink unlinkSync File.delete")),
    ("delete", Calls(".unlink", RECEIVER + "(?!§)")),
    ("delete", DELETES_TREE),
)
WRITES = (*OPENS, *(calls for kind, calls in CHANGES if kind != "delete"))
STARTS = Calls(
    "system popen execSync shell_exec subprocess.",
    r"\bNAME(?:(?<=\.)\w+)?\(\s*(§\d+(?=\s*[,)])|\[(?:\s*§\d+\s*,?)++\s*\])",
)
REQUESTS = Calls("requests. httpx. axios.", FIRST.replace("NAME", "NAME(post|put|patch|delete)"))
CONNECTS = Calls("sqlite3.connect duckdb.connect")
EXECUTES = Calls(".execute .executescript", FIRST.removeprefix(r"\b"))
NUMBER = Pattern(r"§(\d+)")
LOADS = Pattern(r"(?m)(?:^|;)[ \t]*(?:from ([\w.]+) import|import ([\w., ]+))|\brequire\(?\s*§(\d+)", 0)
FILE_MODULES = word_set(
    "ast collections csv difflib fileinput fs glob io json os path pathlib re shutil sys textwrap tomllib"
)
EVALUATES = any_of(r"\b(?:exec|eval|system|popen|__import__)\(")
REACHES_OUT = any_of(
    r"subprocess|os\.(?:system|popen|exec)|pty",
    r"exec\(|importlib|runpy|__import__|ctypes|compile|pickle|unittest|doctest",
    r"urllib|http|socket|sqlite3|smtplib",
    flags=0,
)
MAY_WRITE = Pattern(r"write|open\(|subprocess|system\(|shutil|rename|unlink|remove|exec|spawn|sed |>|\b(?:cp|mv|rm) ")


def inline_code(command: Command) -> str | None:
    """The code that an interpreter is given on its command line or its input."""
    if command.program not in INTERPRETERS:
        return None
    arguments = sort_words(command.argv[1:], CODE_OPTIONS, leading=True)
    reads_input = arguments.operands[:1] in ([], ["-"]) and not arguments.has("-m")
    return arguments.value(*CODE_OPTIONS) or (command.stdin if reads_input else None)


def read_script(text: str, python: bool) -> Script:
    """What is worth keeping of a script, whose text is not kept."""
    text = text[:MOST_CHARS]
    named = Code(text, "~").written_names() if any(calls.named_in(text) for calls in WRITES) else []
    sources = (name for name in named if file_kind(name.lstrip("/")) in ("code", "test", "build"))
    standalone = python and _modules(text, []) <= sys.stdlib_module_names and not REACHES_OUT.search(text)
    return Script(tuple(dict.fromkeys(sources))[:MOST_WRITES], standalone)


def may_write(text: str) -> bool:
    """False only for a script that surely changes no file."""
    return bool(MAY_WRITE.search(text[:MOST_CHARS]))


def _modules(text: str, strings: list[str]) -> set[str]:
    return {
        name.split()[0].split(".")[0].removeprefix("node:")
        for match in LOADS.finditer(text)
        for name in (match[1] or match[2] or (strings[int(match[3])] if strings else "")).split(",")
        if name.strip()
    }


class Code:
    def __init__(self, code: str, home: str) -> None:
        self.home = home
        self.strings: list[str] = ["~"]
        self.skeleton = STRING.sub(self._lift, code)
        if "home" in self.skeleton.lower():
            self.skeleton = HOME.sub("§0", self.skeleton)
        for _ in range(2):  # As in `str(Path("a"))`.
            self.skeleton, found = AS_PATH.compiled.subn(r"\1", self.skeleton)
            if not found:
                break

    def effects(self, cwd: str) -> list[Effect]:
        return [
            placed(Effect(kind, path, recursive=match.re is DELETES_TREE.pattern.compiled), cwd)
            for kind, token, match in self._file_calls()
            for path in self._paths(token, match.start())
        ]

    def written_names(self) -> list[str]:
        """Wider than `effects`: a parameter or a loop variable may hold any path that the script names."""
        tokens = dict.fromkeys(token for kind, token, _ in self._file_calls() if kind != "delete")
        return [name for token in list(tokens)[:MOST_WRITES] for name in self._candidates(token) if " " not in name]

    def lines(self) -> Iterator[str]:
        for match in STARTS.found_in(self.skeleton):
            words = [self.strings[int(number[1])] for number in NUMBER.finditer(match[1])]
            yield shlex.join(words) if match[1].startswith("[") else words[0]

    def acts(self, program: str) -> list[Act]:
        found = []
        for match in REQUESTS.found_in(self.skeleton):
            found += request_acts(
                program, match[1].upper(), self._values(match[2], match.start()), " ".join(self.strings)
            )
        if "connect(" in self.skeleton and (self.databases() or not CONNECTS.pattern.search(self.skeleton)):
            queries = [
                text for match in EXECUTES.found_in(self.skeleton) for text in self._values(match[1], match.start())
            ]
            found += query_acts(program, ";".join(queries))
        return found

    def databases(self) -> list[str]:
        paths = [path for match in CONNECTS.found_in(self.skeleton) for path in self._paths(match[1], match.start())]
        return [path for path in paths if path != ":memory:"]

    def only_handles_files(self) -> bool:
        return _modules(self.skeleton, self.strings) <= FILE_MODULES and not EVALUATES.search(self.skeleton)

    def _file_calls(self) -> Iterator[tuple[EffectKind, str, re.Match[str]]]:
        for match in (match for calls in OPENS for match in calls.found_in(self.skeleton)):
            if set(self.strings[int(match[2])]) & set("wax+"):
                yield "edit", match[1], match
        for kind, calls in CHANGES:
            for match in calls.found_in(self.skeleton):
                yield kind, match[1], match

    def _candidates(self, token: str) -> list[str]:
        if token.startswith("§"):
            return self._values(token, 0)
        lines = self.skeleton.replace(";", "\n").splitlines()
        assigned = [line for line in lines if "=" in line and line.partition("=")[0].split()[-1:] == [token]]
        if not assigned:
            return [] if "tempfile" in self.skeleton else self.strings[1 : MOST_WRITES * 5]
        lasting = (line for line in assigned if "tmp" not in line and "temp" not in line.replace("templ", ""))
        return [self.strings[int(number[1])] for line in lasting for number in NUMBER.finditer(line)]

    def _lift(self, match: re.Match[str]) -> str:
        if match.lastindex is None:
            return ""
        self.strings.append(match[match.lastindex])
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
