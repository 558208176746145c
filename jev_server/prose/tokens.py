"""Text as tokens, so that inline code, a quotation or a path is one thing and no word in it is read as prose.

A token's key is what phrases match: lower case, with contractions spelled out and Chinese punctuation as its ASCII
twin, but for `，`, which parts clauses and never a list. All numbers but 0 have one key. Outside the Latin script each
character is a token. A stray quotation mark can pair with the wrong partner and hide the words between them.
"""

import re
from functools import lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from jev_server.model.text import Pattern

Kind = Literal["word", "number", "name", "code", "quote", "mark"]

# `name` is a path, an address, a flag, or an identifier that has an underscore, a dot or a hump.
TOKEN = Pattern(
    r"""\s*+(?:(?P<plain>[A-Za-z][a-z]*+(?=[ ,\n]))
    |(?P<code>```[^`\n]{1,500}```|``[^\n]{1,500}?``|`[^`\n]{1,500}`)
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
    |(?P<mark>\.\.\.|\S)|(?P<end>\Z))""",
    re.VERBOSE,
)
STEM = 3  # A stem is looked up by this many letters.
PLAIN_WORD = Pattern(r"(?:[A-ZÀ-Þ]?[a-zß-ɏ0-9]+|[A-Z0-9]+s?)(?:['’-][A-Za-z0-9]+)*", 0)
MARKS = dict(zip("。；：！？（）、–…", (*".;:!?(),—", "..."), strict=True))
_LITERALS: dict[str, tuple[tuple[Kind, str]]] = {"code": (("code", "<code>"),), "quote": (("quote", "<quote>"),)}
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


class Token(NamedTuple):
    kind: Kind
    key: str
    start: int
    end: int


_KEY, _STEM = itemgetter(1), itemgetter(slice(STEM))


class Span:
    """A run of tokens in a text: a sentence, a clause, or what a phrase matched. Slicing gives another span."""

    __slots__ = ("keys", "lookups", "source", "tokens")

    def __init__(self, source: str, tokens: tuple[Token, ...] | None = None) -> None:
        self.source = source
        self.tokens = tokens_of(source) if tokens is None else tokens
        self.keys: tuple[str, ...] = tuple(map(_KEY, self.tokens))
        self.lookups: set[str] = {"", *self.keys, *map(_STEM, self.keys)}
        """All that a phrase can be looked up by here: each key, and its stem."""

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Span":
        # Slices are made all the time, so one keeps the look-ups of its whole: too many cost only a wasted try.
        span = Span.__new__(Span)
        span.source, span.lookups = self.source, self.lookups
        span.tokens, span.keys = self.tokens[part], self.keys[part]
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


def tokens_of(text: str) -> tuple[Token, ...]:
    new = tuple.__new__  # Several times quicker than the class's own.
    return tuple(
        [
            new(Token, each + found.span(group))
            for found in TOKEN.finditer(text)
            for group in [found.lastgroup or ""]
            for each in _LITERALS.get(group) or _read(group, found[group])
        ]
    )


@lru_cache(maxsize=8192)
def _read(group: str, written: str) -> tuple[tuple[Kind, str], ...]:
    """The kind and key of each token that a piece of text stands for."""
    if group == "number":
        return (("number", "0" if written == "0" else "<number>"),)
    if group == "mark":
        return (("mark", MARKS.get(written, written)),)
    if group == "name" and not (PLAIN_WORD.fullmatch(written) or (written.isalpha() and written.islower())):
        return (("name", written.lower()),)
    keys = () if group in ("skip", "end") else _spelled_out(written.lower().replace("’", "'"))
    return tuple(("word", key) for key in keys)


def _spelled_out(word: str) -> tuple[str, ...]:
    if word in NEGATED or word.endswith("n't"):
        return (NEGATED.get(word, word[:-3]), "not") if word != "n't" else ("not",)
    stem, _, ending = word.partition("'")
    return (stem, ENDINGS[ending]) if stem and ending in ENDINGS else (word,)
