"""The names and values in a piece of code, and the digests under which they are kept."""

import zlib
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from jev_server.model.text import Pattern, word_set

LITERALS = Pattern(
    r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`[^`\n]*+`"""
    r"""|(?<![\w.])-?\d[\d_]*+(?:\.\d+)?(?:[eE]-?\d+)?(?:[mMfFdDLluU]\b|_?[iuf]\d\d?\b)?""",
    0,
)
VALUE_WORDS = Pattern(r"-?\d+(?:\.\d+)?|[^\W\d]+", 0)
IDENTIFIERS = Pattern(r"\b[^\W\d]\w*", 0)
CALLS = Pattern(r"\b([a-z_]\w*+|(?<!new )[A-Z]\w*+)!?\(", 0)
USED = Pattern(r"\b(?:[^\W\d]\w*+(?=!?\()|(?<=\.)[^\W\d]\w*|[A-Z]\w+)", 0)
FRAMEWORK = Pattern(r"assert|expect|to[A-Z_]|test|should|XCT|Fatal|Errorf?$|Equal|mock|[Ii]s[A-Z]\w*To$", 0)
COMMON = word_set(
    "Assert Err False None Ok Some True abs all any append describe dict float format int it len length list map max "
    "mark min new not parametrize print push pytest range raises round set size sorted str String sum to "
    "to_string unwrap vec"
)
CONSTANTS = word_set("True False None true false null nil undefined not NULL nullptr")
ORDINARY = word_set("0 1 -1")
"""Values that are in any code and any test, so that two having them in common shows nothing."""


def identifiers(code: str) -> list[str]:
    return IDENTIFIERS.compiled.findall(code)


def calls(code: str) -> list[str]:
    return CALLS.compiled.findall(code)


def used_names(codes: Iterable[str]) -> list[str]:
    """What some test code calls or looks at, without its own variables and its framework's words."""
    found = dict.fromkeys(USED.compiled.findall("\n".join(codes)))
    return [name for name in found if name not in COMMON and not FRAMEWORK.match(name)]


def literals(text: str) -> list[str]:
    return [found.replace("'", '"') for found in LITERALS.compiled.findall(text)]


def values(texts: Iterable[str]) -> list[str]:
    """The numbers in some code, and the words in its strings."""
    return words(" ".join([literal.rstrip("mfdLlu") for literal in LITERALS.compiled.findall("\n".join(texts))]))


def words(text: str) -> list[str]:
    return list(dict.fromkeys(word.removesuffix(".0") for word in VALUE_WORDS.compiled.findall(text)))


def is_constant(operand: str) -> bool:
    return operand != "…" and CONSTANTS.issuperset(identifiers(LITERALS.sub("", operand)))


def is_typo(had: Sequence[str], has: Sequence[str]) -> bool:
    """One word gained, lost or swapped a letter or two."""
    before, after = " ".join(had).split(), " ".join(has).split()
    pairs = [(one.strip('"'), other.strip('"')) for one, other in zip(before, after, strict=False) if one != other]
    if len(before) != len(after) or len(pairs) != 1 or not all(w.isalpha() and 3 < len(w) < 30 for w in pairs[0]):
        return False
    one, other = (word.lower() for word in pairs[0])
    return one.rstrip("s") != other.rstrip("s") and SequenceMatcher(None, one, other).ratio() >= 0.8


def find_word(text: str, word: str, as_prefix: bool = False) -> int:
    """Where `word` stands in the text and is no part of a longer name, or -1."""
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        joined = _is_one_name(text[at - 1 : at], word[0]) or _is_one_name(
            word[-1], "" if as_prefix else text[end : end + 1]
        )
        if not joined:
            break
        at = text.find(word, end)
    return at


def _is_one_name(left: str, right: str) -> bool:
    return (left.isalnum() or left == "_") and (right.isalnum() or right == "_")


def unformatted(text: str) -> str:
    text = text.replace(" ", "").replace("\t", "").replace(";", "").replace("'", '"')
    return text.replace(",)", ")").replace(",]", "]").replace(",}", "}").rstrip(",") if "," in text else text


def tag(text: str) -> str:
    """A digest that is long enough to compare, and too short to give back what it was made from."""
    return f"{zlib.crc32(text.encode('utf-8', 'replace')) & 0xFFFFFF:06x}"


def tags(texts: Iterable[str], most: int = 40) -> tuple[str, ...]:
    return tuple(map(tag, list(dict.fromkeys(texts))[:most]))
