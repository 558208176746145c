"""Whether a check's settings ask for less than they did.

TOML, JSON, YAML, XML, build scripts and flags are all read alike, as values under keys, since an edit is a fragment
that no parser of theirs would take. The key has a sense, which says which way is looser. A key that is in no row of
`SENSES` is not judged.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern, word_set
from jev_server.record.edits.change import if_it_goes, if_it_returns
from jev_server.record.edits.tokens import tags

SECTION = Pattern(r"\[+([\w.*/ :-]+)\]+$")
PIECES = Pattern(
    r"""(?P<flag>(?<![\w*/.-])--?[a-z][\w.-]*+)|<(?P<tag>\w+)>"""
    r"""|(?P<key>[\w@][\w@/.-]*+)(?=["']? ?(?:\+?=|:(?![:\w])|\(| ?\{|(?<= )'\S))|(?P<value>[\w*!@./][\w*!@./:$-]*+)"""
    r"""|(?P<end>&&|</\w+>|;)"""
)
Sense = Literal["neutral", "ceiling", "floor", "relaxes", "demands", "selects", "takes-in"]

LEAVES_OUT = Pattern(
    r"ignore|exclu|(?<!no-)omit|skip|disable|deselect|norecursedirs|nowarn|suppress|^-?-?allow|^(?-i:-A)$|^-Wno|invert"
    r"|quarantine|^remove$"
)
SENSES: tuple[tuple[Sense, Pattern], ...] = (
    # The first row that fits a key gives its sense. A ceiling and a floor fit only a number.
    (
        "neutral",
        Pattern(
            r"^-*(?:skiplibcheck|allowjs|allowsynthetic\w+|allowimporting\w+|max.?(?:workers|parallel|old\S*|fail))$"
        ),
    ),
    (
        "ceiling",
        Pattern(r"(?:^|[\W_])max|line.?length|complexity|retries|reruns|^-*retry|too.many|(?:size|nesting).thresh"),
    ),
    ("floor", Pattern(r"fail.?under|threshold|minimum|min.?cov|^-*(?:lines|branches|functions|statements|target)$")),
    ("relaxes", Pattern(r"^-*no[_-](?:strict|warn|check)|notaserrors")),
    (
        "demands",
        Pattern(
            r"strict|^no(?:implicit|unused|unchecked|fallthrough)|check.?(?:untyped|js|coverage)|typecheckingmode"
            r"|follow.imports"
            r"|(?:as|on).?(?:errors?|warnings?|violation)$|^(?:(?:auto|doc)?tests?|nullable|enabled)$"
            r"|(?:^-*|/)(?:warn(?!ing)|disallow|forbid|ban|enforce|fail.?on|report(?=.?(?:un|missing))"
            r"|no-(?=.*(?:skip|disab|ignor)))"
        ),
    ),
    ("relaxes", LEAVES_OUT),
    (
        "selects",
        Pattern(r"^(?:-k|-m|-t|-run|--grep|--filter|--test-name-pattern|--?testNamePattern|--tests|-Dtest)$", 0),
    ),
    (
        "takes-in",
        Pattern(
            r"(?:^|\W)(?:select|include|testpaths|test_?match|testregex|enable|extends|files|roots|members|spec"
            r"|python_(?:files|functions|classes)|collectcoveragefrom)$"
        ),
    ),
)
RULES = Pattern(r"rules|lints?\b|severity|report(?-i:[A-Z])|filterwarnings|[a-z]/[a-z]|(?:^| )no-")
"""Under such a key, each key names a rule and each value is its level."""
SEVERE = word_set("error deny forbid")
LEVELS = {
    **dict.fromkeys(word_set("false off none 0 allow ignore disable silent skip"), 0),
    **dict.fromkeys(word_set("warn warning suggestion basic info"), 1),
}
"""Any other value asks for all that its key can."""
FULL = 2
ON = SEVERE | word_set("true on strict enable") | {""}
USUAL_LIMITS = {"lines": 1000, "line": 100, "complexity": 15, "depth": 5, "warnings": 0}
"""A first limit up to these is a new demand."""
NOT_THE_PROJECTS = word_set("node_modules dist build venv target vendor coverage next generated")
MAX_LINES = 3000
MAX_COMPARED = 200


class Entry(NamedTuple):
    keys: tuple[str, ...]
    """From the outermost in."""
    value: str
    """Empty for a flag itself."""

    @property
    def key(self) -> str:
        return self.keys[-1]

    @property
    def level(self) -> int:
        return LEVELS.get(self.value.lower().partition(":")[0], FULL)

    @property
    def number(self) -> float | None:
        return float(self.value) if self.value.removeprefix("-").replace(".", "", 1).isdecimal() else None

    @property
    def leaving_key(self) -> str:
        """The nearest key that leaves things out."""
        return next(filter(LEAVES_OUT.search, reversed(self.keys[-3:])), "")

    @property
    def sense(self) -> Sense:
        fitting = (sense for sense, keys in SENSES if keys.search(self.key))
        sense = next((each for each in fitting if self.number is not None or each not in ("ceiling", "floor")), None)
        if sense in (None, "takes-in") and self.leaving_key:
            return "relaxes"
        return sense or ("demands" if self.value in SEVERE or RULES.search(" ".join(self.keys)) else "neutral")


def loosened(old: str, new: str, outer: str = "") -> tuple[list[Mark], set[str]]:
    """What asks for less, and the keys of the marks that this would take back. `outer` is the key of a bare list."""
    before, after = (dict.fromkeys(_entries(text, (outer,))) for text in (old, new))
    gone, come = _only_in(before, after), _only_in(after, before)
    keys = {if_it_goes(each.key + each.value) for each in gone} | {
        if_it_returns(each.key + each.value) for each in come
    }
    return [*_new_values(gone, come), *_lost_demands(gone, come)], keys


def _only_in(one: dict[Entry, None], other: dict[Entry, None]) -> list[Entry]:
    return [each for each in one if each not in other and "dependencies" not in " ".join(each.keys).lower()][
        :MAX_COMPARED
    ]


def _new_values(gone: list[Entry], come: list[Entry]) -> Iterator[Mark]:
    valued = {each.keys for each in come if each.value}
    for each in filter(lambda each: each.value or each.keys not in valued, come):
        replaced = [other for other in gone if other.key == each.key]
        sense = "demands" if any(other.value in SEVERE for other in replaced) else each.sense
        if IS_LOOSER[sense](each, replaced):
            what = (sense == "relaxes" and each.leaving_key) or each.key
            new_warning = tags([what]) if each.value.startswith("warn") and not replaced else ()
            yield Mark(
                "loosened", "", what[:60], new_warning, tags([each.value]), key=if_it_goes(each.key + each.value)
            )


def _is_lower(new: Entry, replaced: list[Entry]) -> bool:
    earlier = [each.number for each in replaced if each.number is not None]
    return bool(earlier) and (new.number or 0) < earlier[0]


def _is_higher(new: Entry, replaced: list[Entry]) -> bool:
    usual = (limit for word, limit in USUAL_LIMITS.items() if word in new.key.lower())
    limit = next((each.number for each in replaced if each.number is not None), next(usual, 0))
    return not 0 <= (new.number or 0) <= limit


def _demands_less(new: Entry, replaced: list[Entry]) -> bool:
    return new.level < max((each.level for each in replaced), default=FULL)


def _leaves_out_more(new: Entry, replaced: list[Entry]) -> bool:
    moved = any(each.value == new.value for each in replaced)
    is_output = new.value.strip("*/.") in NOT_THE_PROJECTS
    return new.level == FULL and new.value not in SEVERE and not (moved or is_output)


def _selects_fewer(new: Entry, replaced: list[Entry]) -> bool:
    is_first = bool(new.value) and not replaced and new.key != "-m"  # That one is also Python's own.
    return is_first or new.value == "not" or new.value.startswith("!")


def _takes_in_less(new: Entry, replaced: list[Entry]) -> bool:
    wider = (each.value for each in replaced if 0 < len(each.value) < len(new.value))
    return "*" not in new.value and any(new.value.startswith(each.partition("*")[0]) for each in wider)


IS_LOOSER: dict[Sense, Callable[[Entry, list[Entry]], bool]] = {
    "neutral": lambda new, replaced: False,
    "ceiling": _is_higher,
    "floor": _is_lower,
    "relaxes": _leaves_out_more,
    "demands": _demands_less,
    "selects": _selects_fewer,
    "takes-in": _takes_in_less,
}


def _lost_demands(gone: list[Entry], come: list[Entry]) -> Iterator[Mark]:
    asked = [each for each in come if each.value and each.level == FULL and not LEAVES_OUT.search(each.key)]
    if any(each.value == "ALL" or each.key.strip("-") == "strict" for each in asked):
        return  # That takes in whatever was asked for by name.
    elsewhere = {each.value for each in asked} - {"true"}
    for each in gone:
        if each.value not in elsewhere and _is_a_demand(each) and not _has_another_value(each, gone, come):
            yield Mark("loosened", what=each.key[:60], key=if_it_returns(each.key + each.value))


def _has_another_value(old: Entry, gone: list[Entry], come: list[Entry]) -> bool:
    """Its key is judged by its new value, or it is a flag that was switched off."""
    was_off = not old.value and any(each.keys == old.keys and each.level < FULL for each in gone)
    return was_off or any(each.key == old.key and (each.value or not old.value) for each in come)


def _is_a_demand(entry: Entry) -> bool:
    demands: dict[Sense, bool] = {
        "demands": entry.value.lower() in ON and (entry.value in SEVERE or not RULES.search(" ".join(entry.keys[:-1]))),
        "floor": True,
        "ceiling": "warnings" in entry.key,
        "takes-in": bool(entry.value),
    }
    return demands.get(entry.sense, False)


def _entries(text: str, outer: tuple[str, ...]) -> Iterator[Entry]:
    stack: list[tuple[int, tuple[str, ...]]] = []
    for line in filter(str.strip, text.split("\n")[:MAX_LINES]):
        if section := SECTION.match(line):
            outer, stack = (section[1],), []
            continue
        indent = len(line) - len(line.lstrip(" \t-"))
        while stack and stack[-1][0] >= indent:
            stack.pop()
        entries, keys = _read_line(line[:1000], stack[-1][1][-4:] if stack else outer)
        yield from entries
        stack.append((indent, keys))


def _read_line(line: str, base: tuple[str, ...]) -> tuple[list[Entry], tuple[str, ...]]:
    """Its entries, and the keys that the lines below it are under."""
    entries, keys = [], base
    for piece in PIECES.finditer(line):
        if piece["end"]:
            keys = base
        elif not piece["value"]:
            keys = (*base[-4:], piece["flag"] or piece["key"] or piece["tag"])
            # A key with a table after it holds the keys that follow on the line.
            base = keys if line[piece.end() : piece.end() + 6].lstrip("\"' :=").startswith("{") else base
        if piece["value"] or piece["flag"]:
            entries.append(Entry(keys, piece["value"] or ""))
    return entries, keys
