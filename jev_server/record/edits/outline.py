"""Source text as statements, each with the blocks, function and test that it lies in.

An edit is mostly a fragment that no parser would take, and a lexer is too slow for every edit. So one pattern blanks
comments and strings, and brackets and indentation do the rest. That is right for formatted code in any common
language. It is weak on code that is all on one line, and on a fragment that begins inside a long string.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import define

from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.tokens import unformatted

MAX_LINE_CHARS = 1000
MAX_STATEMENT_CHARS = 4000
MAX_DEPTH = 20


class Syntax(NamedTuple):
    quoted: Pattern
    """A comment or a string. Each alternative begins with a plain character, which lets a search skip the rest."""
    comments: tuple[str, ...]
    braces: bool
    keyword: str = ""
    """The word that defines every function, in a language that has one."""


DOUBLE, SINGLE = r'"(?:[^"\\\n]++|\\.)*+"?', r"'(?:[^'\\\n]++|\\.)*+'?"
TRIPLE, SLASHES = r'"""[\s\S]*?(?:"""|\Z)', r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
TEMPLATE, REGEX = r"`(?:[^`\\]++|\\[\s\S])*+`?", r"/(?<=\(/)(?:\\.|[^/\\\n]){1,200}+/"
HASH_STYLE = Pattern(
    rf"(#[^\n]*|=(?<![^\n]=)begin[\s\S]*?(?:=end|\Z)|{TRIPLE}|'''[\s\S]*?(?:'''|\Z)|{DOUBLE}|{SINGLE})", 0
)
SLASH_STYLE = Pattern(rf"({SLASHES}|{TRIPLE}|{TEMPLATE}|{DOUBLE}|{SINGLE}|{REGEX})", 0)
RUST_STYLE = Pattern(
    rf"""({SLASHES}|r#+"[\s\S]*?(?:"#|\Z)|"(?:[^"\\]++|\\[\s\S])*+"|{DOUBLE}|'(?:\\[^']{{1,8}}|[^'\\])')""", 0
)
C_LIKE = Syntax(SLASH_STYLE, ("//", "/*"), braces=True)
SCRIPT = Syntax(HASH_STYLE, ("#", "="), braces=False)
SYNTAXES = {
    **dict.fromkeys(word_set("sh bash zsh pl r jl nim"), SCRIPT),
    **dict.fromkeys(word_set("py pyi pyx rb rake ex exs cr"), SCRIPT._replace(keyword="def ")),
    "rs": C_LIKE._replace(quoted=RUST_STYLE, keyword="fn "),
    "go": C_LIKE._replace(keyword="func "),
}

KEYWORD_FUNCTION = Pattern(r"\b(?:(?:def|fn|function|fun) +(?:self\.)?|func +(?:\([^)]{0,80}\) *)?)(\w+)", 0)
BARE_FUNCTION = any_of(
    r"(?:export )?(?:const|let|var) +(\w+)[^=]{0,80}= *(?:async *)?"
    r"(?:function\b|(?:\([^)]{0,200}\)[^=]{0,80}|\w+ *)=>)",
    r"(?!(?:if|for|foreach|while|switch|catch|return|else|new|await|using|lock|when|throw|match|try|with)\b)"
    r"(?:[\w<>\[\],*&:?@]++ ){0,6}[*&]?(?:\w+::)?(\w+) ?\([^(){}]{0,300}\)[\w :<>\[\],|?]{0,80}(?:\{|=>)",
    flags=0,
)
NAMED_TEST = any_of(
    r"^(?:async )?(?:def|(?:public )?function) (test\w*)",
    r"\bfunc (Test(?!Main\b)(?![a-z])\w*|test\w+(?=\(\)))",
    r"^(?:TYPED_)?TEST(?:_[FP])?\(\w+, ?(\w+)",
    flags=0,
)
TITLED_TEST = Pattern(
    r"(?:await |\w+\.)??(?:[xf]?it|x?test|specify|scenario|TEST_CASE|Run)(?:\.\w+(?:\(.{0,2000}?\)(?=\())?){0,3}[( ] ?"
    r"""(?:'([^']{1,200})|"([^"]{1,200})|`([^`]{1,200}))""",
    0,
)
TEST_ATTRIBUTE = Pattern(
    r"#\[(?:\w+::)?(?:test|rstest|test_case)\b|@(?:Parameterized|Repeated)?Test\b"
    r"|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b",
    0,
)
DATA_BRACE = Pattern(r"(?:[=(,\[:?]|\breturn|^) ?\{$|[\w\]}>]\{$", 0)
ASSIGNMENT = Pattern(
    r"(?:(?:export|pub|const|let|var|val|final|mut|auto|int|double|bool|[A-Z]\w*) ){0,3}"
    r"(\w+(?:\.\w+|\[[^\]]{1,40}\])*)(?:, \w+)?(?:: [\w<>\[\]]+)? :?= ",
    0,
)
IMPORTS = Pattern(
    r"(?:pub )?(?:from|import|source|require(?![.(]\w)|require_relative|#?include|use|using(?! ?\(| var)|mod|package"
    r"|export [{*].* from|const .*require)\b.{0,200}",
    0,
)
GOES_ON = (".", "&&", "||", "?", "and ", "or ")
UNFINISHED = ("\\", "=", "&&", "||", "=>")


@define(eq=False)
class Statement:
    text: str
    """On one line, without comments."""
    code: str
    """The same, with the inside of each string blanked. Positions in the two agree."""
    indent: int
    lines: list[str]
    """`code`, line by line."""
    parents: tuple["Statement", ...] = ()
    defines: str = ""
    function: str = ""
    test: str = ""
    opens_test: bool = False
    key: str = ""
    """Equal for statements that differ only in formatting."""
    changed: bool = False
    """The other side of the edit does not have it."""

    @property
    def block(self) -> str:
        """The code that opens the block that it is in."""
        return self.parents[-1].code if self.parents else ""

    @property
    def assigns(self) -> str:
        found = "= " in self.code and ASSIGNMENT.match(self.code)
        return self.text[slice(*found.span(1))] if found else ""


@define(slots=False)
class Outline:
    text: str
    statements: list[Statement]
    comments: list[str]

    @cached_property
    def tests(self) -> dict[str, Statement]:
        return {each.test: each for each in self.statements if each.opens_test}

    @cached_property
    def functions(self) -> set[str]:
        return {each.defines for each in self.statements if each.defines}

    @cached_property
    def places(self) -> dict[Statement, int]:
        return {each: at for at, each in enumerate(self.statements)}

    def body(self, header: Statement) -> list[Statement]:
        start = end = self.places[header] + 1
        while end < len(self.statements) and header in self.statements[end].parents:
            end += 1
        return self.statements[start:end]


def syntax_of(path: str) -> Syntax:
    return SYNTAXES.get(path.rpartition(".")[2], C_LIKE)


def outline(path: str, source: str) -> Outline:
    syntax = syntax_of(path)
    text, code, comments = _blank(syntax, source)
    statements = _statements(text, code, syntax.braces)
    _nest(statements, syntax)
    return Outline(source, statements, comments)


def function_name(text: str, code: str, syntax: Syntax) -> str:
    # The patterns are the dear part of an edit, and most statements plainly open nothing.
    if syntax.keyword:
        return _name(KEYWORD_FUNCTION, code[:500], anywhere=True) if syntax.keyword in code else ""
    if "fun `" in text:
        return text.split("`")[1]
    name = (
        _name(KEYWORD_FUNCTION, code[:500], anywhere=True) if "fun" in code or "def " in code or "fn " in code else ""
    )
    return name or (_name(BARE_FUNCTION, code[:500]) if "{" in code or "=>" in code else "")


def declared_test(text: str, code: str) -> str:
    """The test that this opens, unless only an attribute makes it one."""
    name = _name(NAMED_TEST, code[:300], anywhere=True) if " test" in code or " Test" in code or "TEST" in code else ""
    return name or (_name(TITLED_TEST, text) if '"' in code else "")


def _name(pattern: Pattern, text: str, anywhere: bool = False) -> str:
    found = pattern.compiled.search(text) if anywhere else pattern.compiled.match(text)
    return found[found.lastindex or 0] if found else ""


def _blank(syntax: Syntax, source: str) -> tuple[str, str, list[str]]:
    """The text without its comments, the same with its strings blanked, and the comments."""
    text = syntax.quoted.split(source)
    code, comments = text.copy(), []
    for at in range(1, len(text), 2):
        if (quoted := text[at]).startswith(syntax.comments):
            comments.append(quoted)
            text[at] = code[at] = ""
        else:
            text[at], code[at] = quoted.replace("\n", " "), '"' + "~" * (len(quoted) - 2) + '"' * (len(quoted) > 1)
    return "".join(text), "".join(code), comments


def _statements(text: str, code: str, braces: bool) -> list[Statement]:
    brackets = code.replace("[", "(").replace("{", "(").replace("]", ")").replace("}", ")")
    found: list[Statement] = []
    last, depth = None, 0
    for written, blanked, shape in zip(text.split("\n"), code.split("\n"), brackets.split("\n"), strict=True):
        if not (line := blanked.strip()[:MAX_LINE_CHARS]):
            continue
        indent = blanked.find(line[0])
        if last and len(last.code) < MAX_STATEMENT_CHARS and _continues(last, depth, line, indent, braces):
            last.text += " " + written[indent : indent + len(line)]
            last.code += " " + line
            last.lines.append(line)
        else:
            last, depth = Statement(written[indent : indent + len(line)], line, indent, [line]), 0
            found.append(last)
        opening = shape if depth else shape.lstrip(" \t)")
        depth += opening.count("(") - opening.count(")")
    return found


def _continues(last: Statement, depth: int, line: str, indent: int, braces: bool) -> bool:
    if line == "{" and indent <= last.indent and not last.code.endswith((",", ";", "{", "}")):
        return True
    if depth <= 0:
        return indent > last.indent and (line.startswith(GOES_ON) or last.code.endswith(UNFINISHED))
    if braces and last.code[-1] == "{" and not DATA_BRACE.compiled.search(last.code[-8:]):
        return False
    return indent > last.indent or line[0] in ")]}"


def _nest(statements: Sequence[Statement], syntax: Syntax) -> None:
    around: tuple[Statement, ...] = ()
    attributes: list[Statement] = []
    for each in statements:
        while around and around[-1].indent >= each.indent and not (syntax.braces and _holds(around[-1], each)):
            around = around[:-1]
        each.parents, each.key = around, unformatted(each.text)
        _place(each, attributes, syntax)
        if each.code[0] in "@#[" and _is_attribute(each):
            attributes = [*attributes[-50:], each]
            continue
        while attributes:
            attribute = attributes.pop()
            attribute.test, attribute.function = each.test, each.function
        if len(around) < MAX_DEPTH:
            around += (each,)


def _place(each: Statement, attributes: list[Statement], syntax: Syntax) -> None:
    """Gives it the function and the test that it opens, or else those that it lies in."""
    each.function = each.defines = function_name(each.text, each.code, syntax)
    marked = each.defines and any(TEST_ATTRIBUTE.search(other.code) for other in (*attributes, each))
    each.test = each.defines if marked else declared_test(each.text, each.code)
    each.opens_test = bool(each.test)
    if each.parents:
        each.test, each.function = each.test or each.parents[-1].test, each.function or each.parents[-1].function


def _is_attribute(statement: Statement) -> bool:
    code = statement.code
    return not statement.defines and (code.startswith(("@", "#[")) or (code[0] == "[" and code[1:2].isupper()))


def _holds(header: Statement, inner: Statement) -> bool:
    """Between braces, code that was wrapped in a block need not have been indented."""
    return inner.indent == header.indent and header.code[-1] == "{" and inner.code[0] != "}"
