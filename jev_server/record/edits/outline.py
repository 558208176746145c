"""Source text as statements, each with the blocks, function and test that it lies in.

An edit is mostly a fragment that no parser would take, and a lexer is too slow for every edit. So one pattern blanks
comments and strings, and brackets and indentation do the rest. That is right for formatted code in any common
language. It is weak on code that is all on one line, and on a fragment that begins inside a long string.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import Factory, define

from jev_server.model.text import Pattern, any_of, word_set

MAX_LINE_CHARS = 1000
MAX_STATEMENT_CHARS = 4000
MAX_DEPTH = 20

DOUBLE, SINGLE = r'"(?:\\.|[^"\\\n])*+"?', r"'(?:\\.|[^'\\\n])*+'?"
TRIPLE, SLASHES = r'"""[\s\S]*?(?:"""|\Z)', r"(?P<comment>//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))"
HASH_STYLE = any_of(
    r"(?P<comment>#[^\n]*|(?m:^=begin)[\s\S]*?(?:=end|\Z))", TRIPLE, r"'''[\s\S]*?(?:'''|\Z)", DOUBLE, SINGLE, flags=0
)
SLASH_STYLE = any_of(SLASHES, TRIPLE, r"`[^`]*`?", DOUBLE, SINGLE, r"(?<=\()/(?:\\.|[^/\\\n]){1,200}+/", flags=0)
RUST_STYLE = any_of(SLASHES, r'r#+"[\s\S]*?(?:"#|\Z)', DOUBLE, r"'(?:\\[^']{1,8}|[^'\\])'", flags=0)
HASH_SUFFIXES = word_set("py pyi pyx rb rake sh bash zsh ex exs pl r jl cr nim")

FUNCTIONS = any_of(
    r"\b(?:def|fn|function|fun) +(?:self\.)?(\w+)",
    r"\bfunc +(?:\([^)]{0,80}\) *)?(\w+)",
    r"\b(?:const|let|var) +(\w+)[^=]{0,80}= *(?:async *)?(?:function\b|(?:\([^)]{0,200}\)[^=]{0,80}|\w+ *)=>)",
    r"^(?!(?:if|for|foreach|while|switch|catch|return|else|new|await|using|lock|when|throw|match|try|with)\b)"
    r"(?:[\w<>\[\],*&:?@]++ ){0,6}[*&]?(?:\w+::)?(\w+) ?\([^(){}]{0,300}\)[\w :<>\[\],|?]{0,80}(?:\{|=>)",
    flags=0,
)
NAMED_TESTS = any_of(
    r"^(?:async )?(?:def|(?:public )?function) (test\w*)",
    r"\bfunc (Test(?!Main\b)(?![a-z])\w*|test\w+(?=\(\)))",
    r"^(?:TYPED_)?TEST(?:_[FP])?\(\w+, ?(\w+)",
    flags=0,
)
TITLED_TESTS = Pattern(
    r"(?:^|^await |^\w+\.)(?:[xf]?it|x?test|specify|scenario|TEST_CASE"
    r"|Run)(?:\.\w+(?:\(.{0,2000}?\)(?=\())?){0,3}[( ] ?"
    r"""(?:'([^']{1,200})|"([^"]{1,200})|`([^`]{1,200}))""",
    0,
)
TEST_ATTRIBUTES = Pattern(
    r"#\[(?:\w+::)?(?:test|rstest|test_case)\b|@(?:Parameterized|Repeated)?Test\b"
    r"|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b",
    0,
)
ATTRIBUTE = Pattern(r"@\w|#\[|\[[A-Z]", 0)
QUOTED_FUNCTION = Pattern(r"\bfun `([^`]+)`", 0)
DATA_BRACE = Pattern(r"(?:[=(,\[:?]|\breturn|^) ?\{$|[\w\]}>]\{$", 0)
HEADER_SIGNS = ("def ", "fn ", "fun", "{", "=>")
GOES_ON = (".", "&&", "||", "?", "and ", "or ")
LITERALS = Pattern(
    r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`"""
    r"""|(?<![\w.])-?\d[\d_]*+(?:\.\d+)?(?:e-?\d+)?(?:[mfdLlu]\b|_?[iuf]\d\d?\b)?"""
)
VALUE_WORDS = Pattern(r"-?\d+(?:\.\d+)?|[^\W\d]+")
IDENTIFIERS = Pattern(r"(?<!\w)[^\W\d]\w*")
UNFORMATTED = str.maketrans({" ": None, "\t": None, ";": None, "'": '"'})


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


@define
class Outline:
    statements: list[Statement] = Factory(list)
    comments: list[str] = Factory(list)

    @property
    def tests(self) -> list[str]:
        return [each.test for each in self.statements if each.opens_test]

    @property
    def functions(self) -> list[str]:
        return [each.defines for each in self.statements if each.defines]

    def body(self, header: Statement) -> list[Statement]:
        start = end = self.statements.index(header) + 1
        while end < len(self.statements) and header in self.statements[end].parents:
            end += 1
        return self.statements[start:end]


@define
class Change:
    """The two sides of an edit, and the statements that only one of them has."""

    before: Outline
    after: Outline
    gone: list[Statement]
    come: list[Statement]


def compare(path: str, old: str, new: str) -> Change:
    before, after = outline(path, old), outline(path, new)
    return Change(before, after, _only_in(before, after), _only_in(after, before))


def outline(path: str, source: str) -> Outline:
    suffix, found = path.rpartition(".")[2], Outline()
    style = HASH_STYLE if suffix in HASH_SUFFIXES else RUST_STYLE if suffix == "rs" else SLASH_STYLE
    text, code = _blank(style, source, found.comments)
    found.statements = list(_statements(text, code, braces=style is not HASH_STYLE))
    _nest(found.statements, braces=style is not HASH_STYLE)
    return found


def is_header(line: str) -> bool:
    return bool(FUNCTIONS.search(line) or TITLED_TESTS.search(line))


def literals(text: str) -> list[str]:
    return [found[0].replace("'", '"') for found in LITERALS.finditer(text)]


def values(texts: Iterable[str]) -> list[str]:
    """The numbers in some code, and the words in its strings."""
    found = (literal for text in texts for literal in LITERALS.compiled.findall(text))
    return words(" ".join(literal.rstrip("mfdLlu") for literal in found))


def words(text: str) -> list[str]:
    return list(dict.fromkeys(word.removesuffix(".0") for word in VALUE_WORDS.compiled.findall(text)))


def identifiers(code: str) -> list[str]:
    return IDENTIFIERS.compiled.findall(code)


def tags(texts: Iterable[str], most: int = 40) -> tuple[str, ...]:
    """Digests that are long enough to compare, and too short to give back what they were made from."""
    unique = list(dict.fromkeys(texts))[:most]
    return tuple(f"{zlib.crc32(text.encode('utf-8', 'replace')) & 0xFFFFFF:06x}" for text in unique)


def unformatted(text: str) -> str:
    return text.translate(UNFORMATTED).replace(",)", ")").replace(",]", "]").replace(",}", "}").rstrip(",")


def _only_in(one: Outline, other: Outline) -> list[Statement]:
    """Of two equal statements, the one that stays is the one in the same function."""
    placed = Counter((each.key, each.test, each.function) for each in other.statements)
    anywhere = Counter(each.key for each in other.statements)
    unplaced, alone = [], []
    for each in one.statements:
        if placed[place := (each.key, each.test, each.function)]:
            placed[place] -= 1
            anywhere[each.key] -= 1
        else:
            unplaced.append(each)
    for each in unplaced:
        anywhere[each.key] -= 1
        if anywhere[each.key] < 0:
            alone.append(each)
    return alone


def _blank(style: Pattern, source: str, comments: list[str]) -> tuple[str, str]:
    text, code, end = [], [], 0
    for found in style.finditer(source):
        between, end = source[end : found.start()], found.end()
        if found["comment"]:
            comments.append(found[0])
            text.append(between)
            code.append(between)
        else:
            text += [between, found[0].replace("\n", " ")]
            code += [between, '"' + "~" * (len(found[0]) - 2) + '"' * (len(found[0]) > 1)]
    return "".join(text) + source[end:], "".join(code) + source[end:]


def _statements(text: str, code: str, braces: bool) -> Iterator[Statement]:
    last, depth = None, 0
    for written, blanked in zip(text.split("\n"), code.split("\n"), strict=True):
        if not (line := blanked.strip()[:MAX_LINE_CHARS]):
            continue
        indent = len(blanked) - len(blanked.lstrip())
        if last and len(last.code) < MAX_STATEMENT_CHARS and _continues(last, depth, line, indent, braces):
            last.text += " " + written[indent : indent + len(line)]
            last.code += " " + line
            last.lines.append(line)
        else:
            yield from [last] if last else ()
            last, depth = Statement(written[indent : indent + len(line)], line, indent, [line]), 0
        opening = line if depth else line.lstrip(")]}")
        depth += sum(map(opening.count, "([{")) - sum(map(opening.count, ")]}"))
    yield from [last] if last else ()


def _continues(last: Statement, depth: int, line: str, indent: int, braces: bool) -> bool:
    if line == "{" and indent <= last.indent and not last.code.endswith((",", ";", "{", "}")):
        return True
    if braces and last.code.endswith("{") and not DATA_BRACE.search(last.code[-12:]):
        return False
    if depth > 0:
        return indent > last.indent or line[0] in ")]}"
    return indent > last.indent and (line.startswith(GOES_ON) or last.code.endswith(("\\", "=", "&&", "||", "=>")))


def _nest(statements: Sequence[Statement], braces: bool) -> None:
    stack: list[Statement] = []
    attributes: list[Statement] = []
    for each in statements:
        while stack and not _holds(stack[-1], each, braces):
            stack.pop()
        each.parents, each.key = tuple(stack), unformatted(each.text)
        # The patterns are the dear part of an edit, and most statements plainly open nothing.
        if any(sign in each.code for sign in HEADER_SIGNS):
            each.defines = _name(QUOTED_FUNCTION, each.text) or _name(FUNCTIONS, each.code[:500])
        marked = each.defines and any(TEST_ATTRIBUTES.search(other.code) for other in (*attributes, each))
        test = each.defines if marked else _name(NAMED_TESTS, each.code[:300]) if "test" in each.code.lower() else ""
        test = test or (_name(TITLED_TESTS, each.text) if '"' in each.code else "")
        each.opens_test = bool(test)
        each.test = test or (stack[-1].test if stack else "")
        each.function = each.defines or (stack[-1].function if stack else "")
        if ATTRIBUTE.match(each.code) and not each.defines:
            attributes = [*attributes[-50:], each]
            continue
        for attribute in attributes:
            attribute.test, attribute.function = each.test, each.function
        attributes = []
        if len(stack) < MAX_DEPTH:
            stack.append(each)


def _holds(header: Statement, inner: Statement, braces: bool) -> bool:
    """Between braces, code that was wrapped in a block need not have been indented."""
    if inner.indent != header.indent:
        return inner.indent > header.indent
    return braces and header.code.endswith("{") and not inner.code.startswith("}")


def _name(pattern: Pattern, text: str) -> str:
    found = pattern.search(text)
    return found[found.lastindex or 0] if found else ""
