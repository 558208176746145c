"""Text as tokens, so that inline code, a quotation or a path is one thing and no word in it is read as prose.

A token's key is what phrases match: lower case, with contractions spelled out and Chinese punctuation as its ASCII
twin, but for `，`, which parts clauses and never a list. All numbers but 0 have one key. Outside the Latin script each
character is a token. A stray quotation mark can pair with the wrong partner and hide the words between them.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from jev_server.model.text import Pattern

Kind = Literal["word", "number", "name", "code", "quote", "mark"]

# `name` is a path, an address, a flag, or an identifier that has an underscore, a dot or a hump.
TOKEN = Pattern(
    r"""(?P<code>```[^`\n]{1,500}```|``[^\n]{1,500}?``|`[^`\n]{1,500}`)
    |(?P<quote>(?<![A-Za-z0-9])"[^"]{1,2000}"|“[^“”]{1,2000}”|「[^「」]{1,2000}」|『[^『』]{1,2000}』
        |(?<![A-Za-z0-9`])['‘](?=\S)(?:[^'‘’\n]|(?<=[A-Za-z])['’](?=[a-z])){1,300}['’](?![A-Za-z0-9]))
    |(?P<skip>\*\*(?![/*])|\]\([^()\s]{1,500}\)|\ufe0f)
    |(?P<number>\d+(?:,\d{3})*(?:\.\d+)?(?=(?:[mµnu]?s|min|[kKMG]i?B|x)?(?![A-Za-z0-9_]|[.-][A-Za-z0-9])))
    |(?P<abbreviation>(?i:e\.g|i\.e|vs)\.|['’]s\b)
    |(?P<name>[a-z][a-z0-9]{1,9}://[!-(*-~]*[A-Za-z0-9/]
        |(?:(?:(?:\.{1,2}|[~*]|\*\*|[A-Za-z]:(?=\\))[/\\]\.?|\*?\.(?<![\w.)`"]\.)|[/@]|(?<![\w-])--?)(?=[A-Za-z_.]))?
        [A-Za-z0-9_À-ɏ]+(?:(?:[-.@]|::|\*[._](?<=_\*.)|[/\\][.*/]{0,6}|['’](?=[a-z])(?!s\b))[A-Za-z0-9_À-ɏ]+)*
        (?:/(?:\.\.\.|\*{0,2})|\(\)|(?<=_)\*)?)
    |(?P<word>[^\W\d])
    |(?P<mark>\.\.\.|\S)""",
    re.VERBOSE,
)
STEM = 3  # A stem is looked up by this many letters.
PLAIN_WORD = Pattern(r"(?:[A-ZÀ-Þ]?[a-zß-ɏ0-9]+|[A-Z0-9]+s?)(?:['’-][A-Za-z0-9]+)*", 0)
MARKS = dict(zip("。；：！？（）、–…", (*".;:!?(),—", "..."), strict=True))
ENDINGS = {"ll": "will", "ve": "have", "m": "am", "re": "are", "d": "would"}
NEGATED = {
    "can't": "can",
    "cannot": "can",
    "cant": "can",
    "won't": "will",
    "dont": "do",
    "doesnt": "does",
    "didnt": "did",
}


def stem_of(key: str) -> str:
    return key[:STEM] + "*"


class Token(NamedTuple):
    kind: Kind
    key: str
    start: int
    end: int


class Span:
    """A run of tokens in a text: a sentence, a clause, or what a phrase matched. Slicing gives another span."""

    def __init__(self, source: str, tokens: tuple[Token, ...] | None = None) -> None:
        self.source = source
        self.tokens = tuple(_tokens(source)) if tokens is None else tokens
        self.keys = tuple([token.key for token in self.tokens])
        self.lookups = {"", *self.keys, *[key[:STEM] + "*" for key in self.keys]}
        """All that a phrase can be looked up by here."""

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Span":
        # Slices are made all the time, so one keeps the look-ups of its whole: too many cost only a wasted try.
        span = Span.__new__(Span)
        span.source, span.tokens, span.keys, span.lookups = (
            self.source,
            self.tokens[part],
            self.keys[part],
            self.lookups,
        )
        return span

    def __add__(self, other: "Span") -> "Span":
        return Span(f"{self.text} {other.text}")

    def __repr__(self) -> str:
        return f"Span({self.text!r})"

    @property
    def text(self) -> str:
        """As written, on one line and without bold marks."""
        written = self.source[self.tokens[0].start : self.tokens[-1].end] if self.tokens else ""
        return " ".join(
            (written.replace("**", "") if "/**" not in written and "**/" not in written else written).split()
        )

    def written(self, token: Token) -> str:
        """One token as written, without the marks around code or a quotation."""
        text = self.source[token.start : token.end]
        return text.strip("`").strip() if token.kind == "code" else text[1:-1] if token.kind == "quote" else text

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [self.written(token) for token in self.tokens if token.kind in kinds]


def _tokens(text: str) -> Iterator[Token]:
    for found in TOKEN.finditer(text):
        kind, written, (start, end) = found.lastgroup, found[0], found.span()
        if kind == "name" and written.isalpha() and written.islower() and written not in NEGATED:
            yield Token("word", written, start, end)
        elif kind in ("code", "quote", "number"):
            yield Token(cast(Kind, kind), "0" if written == "0" else f"<{kind}>", start, end)
        elif kind == "mark":
            yield Token("mark", MARKS.get(written, written), start, end)
        elif kind == "name" and not PLAIN_WORD.fullmatch(written):
            yield Token("name", written.lower(), start, end)
        elif kind != "skip":
            for key in _spelled_out(written.lower().replace("’", "'")):
                yield Token("word", key, start, end)


def _spelled_out(word: str) -> tuple[str, ...]:
    if word in NEGATED or word.endswith("n't"):
        return (NEGATED.get(word, word[:-3]), "not") if word != "n't" else ("not",)
    stem, _, ending = word.partition("'")
    return (stem, ENDINGS[ending]) if stem and ending in ENDINGS else (word,)
