"""Word expansion: quotes, variables, braces and the tilde, as far as the line itself shows them."""

import posixpath
import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from jev_server.model.commands import UNKNOWN
from jev_server.model.text import Pattern
from jev_server.shell.syntax import source

# Private-use characters carry the unquoted blanks and braces through quote removal.
BLANK, OPEN, COMMA, CLOSE = "\ue001", "\ue002", "\ue003", "\ue004"
TO_MARKS = str.maketrans("{,}", OPEN + COMMA + CLOSE)
FROM_MARKS = str.maketrans(BLANK + OPEN + COMMA + CLOSE, " {,}")
MOST_ALTERNATIVES = 256
LONGEST_VALUE = 20_000

BRACES = Pattern(f"{OPEN}([^{OPEN}{CLOSE}{COMMA}]*+{COMMA}[^{OPEN}{CLOSE}]*+){CLOSE}")
ESCAPE = Pattern(r"(?s)\\(?:\n|(.))")
STRING_ESCAPE = Pattern(r'\\(?:\n|([$`"\\]))')
C_ESCAPE = Pattern(r"""\\(x[0-9a-fA-F]{1,2}|0?[0-7]{3}|[ntr\\'"])""", 0)
C_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
WINDOWS_PATH = Pattern(r"[a-z]:\\|\.\.?\\\w")
TILDE = Pattern(r"~([a-z_][\w-]*)?(?=[/\\]|$)")
PARAMETER = Pattern(r"(?s)\$\{?(\w+|[@*])(?:\[[@*]\])?(?:(:?[-=?]|%%?|##?)(.*))?\}?")
EXPANSION = r"\$(?:[A-Za-z_]\w*|[\d@*]|\{[^{}]*+\})"
VARIABLE = Pattern(EXPANSION)
IN_HEREDOC = Pattern(rf"\\([$`\\])|{EXPANSION}|\$\(((?:[^()]|\([^()]*+\))*+)\)|`([^`]*+)`")
SUBSTITUTIONS = ("command_substitution", "process_substitution")


class Expander:
    def __init__(self, variables: Mapping[str, str], substitute: Callable[[Node | str], str]) -> None:
        self.variables = variables
        self.substitute = substitute
        """Runs a substitution, and gives what it prints."""

    def words(self, node: Node) -> list[str]:
        text = self._marked(node)
        if text.isascii():
            return [text] if text or node.type not in ("simple_expansion", "expansion") else []
        fields = [field for field in text.split(BLANK) if field]
        if OPEN in text:
            fields = [self._tilde(word, node) for field in fields for word in _alternatives(field)]
        return [field.translate(FROM_MARKS) for field in fields]

    def text(self, node: Node) -> str:
        """For a place where the shell does not split: an assignment, a redirect."""
        return self._marked(node).translate(FROM_MARKS)

    def heredoc(self, body: str) -> str:
        def expand(match: re.Match[str]) -> str:
            script = match[2] or match[3]
            return self.substitute(script) if script else match[1] or self._parameter(match[0])

        return IN_HEREDOC.sub(expand, body)

    def rough(self, word: str) -> str:
        """For a word that the parser could not read."""
        word = VARIABLE.sub(lambda match: self._parameter(match[0]), word)
        return self._home(word[:-1] + UNKNOWN if word.endswith("$") else word)

    def _marked(self, node: Node, first: bool = True) -> str:
        kind = node.type
        if kind in ("word", "number"):
            return self._bare(source(node), first)
        if kind == "raw_string":
            return source(node)[1:-1]
        if kind == "string":
            return self._string(node)
        if kind == "command_name" and node.child_count == 1:
            return self._marked(node.children[0])
        if kind in ("concatenation", "command_name", "translated_string"):
            return "".join([self._marked(child, first and not index) for index, child in enumerate(node.children)])
        if kind == "ansi_c_string":
            return unescape(source(node)[2:-1])
        if kind == "array":
            return " ".join(word for child in node.named_children for word in self.words(child))
        return BLANK.join(self._value(node).split()) if node.named_child_count else source(node)

    def _bare(self, text: str, first: bool) -> str:
        if "{" in text or "}" in text or ("," in text and not first):
            text = text.translate(TO_MARKS)
        if first and text[:1] == "~":
            text = self._home(text)
        return ESCAPE.sub(r"\1", text) if "\\" in text and not WINDOWS_PATH.match(text) else text

    def _string(self, node: Node) -> str:
        raw, start = node.text or b"", node.start_byte
        parts, position = [], 1
        for child in node.named_children if b"$" in raw or b"`" in raw else ():
            if child.type != "string_content":
                written = child.text or b""
                # The parser counts the blanks before an expansion as a part of it.
                begin = child.end_byte - start - len(written.lstrip())
                value = self._value(child)
                spread = written.endswith((b"$@", b"[@]}", b"{@}"))
                parts += [_in_string(raw[position:begin]), BLANK.join(value.split()) if spread else value]
                position = child.end_byte - start
        return "".join(parts) + _in_string(raw[position:-1])

    def _value(self, node: Node) -> str:
        if node.type in SUBSTITUTIONS:
            return self.substitute(node)
        self.run_substitutions(node)
        return self._parameter(source(node).strip())

    def run_substitutions(self, node: Node) -> None:
        raw = node.text or b""
        waiting = node.named_children[::-1] if b"(" in raw or b"`" in raw else []
        while waiting:
            child = waiting.pop()
            if child.type in SUBSTITUTIONS:
                self.substitute(child)
            else:
                waiting += child.named_children[::-1]

    def _parameter(self, text: str) -> str:
        match = PARAMETER.fullmatch(text.removesuffix("}"))
        if not match:
            return UNKNOWN
        value, operator, operand = self.variables.get(match[1]), match[2] or "", match[3] or ""
        if operator.endswith(("-", "=")) and not value:
            return UNKNOWN if "$" in operand else self._home(operand.strip("\"'"))
        if value is None or len(value) > LONGEST_VALUE:
            return UNKNOWN
        if not operator.startswith(("%", "#")):
            return value
        if operator + operand == "##*/":
            return posixpath.basename(value)
        if "*" in operand or "$" in operand:
            return UNKNOWN
        return value.removesuffix(operand) if operator[0] == "%" else value.removeprefix(operand)

    def _tilde(self, word: str, node: Node) -> str:
        return self._home(word) if (node.text or b"").startswith(b"{") else word

    def _home(self, text: str) -> str:
        if not text.startswith("~") or not (tilde := TILDE.match(text)):
            return text
        home = self.variables["HOME"]
        return (posixpath.join(posixpath.dirname(home), tilde[1]) if tilde[1] else home) + text[tilde.end() :]


def unescape(text: str) -> str:
    """Reads the escapes of `printf` and `$'...'`."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) == 1:
            return C_LETTERS.get(code, code)
        return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))

    return C_ESCAPE.sub(character, text)


def _in_string(raw: bytes) -> str:
    text = raw.decode("utf-8", "replace")
    return STRING_ESCAPE.sub(r"\1", text) if "\\" in text else text


def _alternatives(word: str) -> list[str]:
    done, waiting = [], [word]
    for _ in range(MOST_ALTERNATIVES):
        if not waiting:
            break
        text = waiting.pop()
        if match := BRACES.search(text):
            choices = match[1].split(COMMA, MOST_ALTERNATIVES)
            waiting += [text[: match.start()] + choice + text[match.end() :] for choice in reversed(choices)]
        else:
            done.append(text)
    return list(dict.fromkeys([*done, UNKNOWN] if waiting else done))
