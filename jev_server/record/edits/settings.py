"""Whether a check's settings, script or command line ask for less than they did.

TOML, JSON, YAML, XML, build scripts and flags are all read alike, as values under keys, since an edit is a fragment
that no parser of theirs would take. The key says which way is looser. A key that is not in a table is not judged.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.outline import tags

SETTINGS_FILES = any_of(
    r"(?:pyproject|cargo|clippy|\.?ruff|bunfig|nextest|config|\.?tarpaulin|mise)\.toml|setup\.cfg"
    r"|(?:tox|pytest|\.?mypy)\.ini|noxfile\.py",
    r"(?:package|tsconfig[\w.]*|jsconfig|biome|deno|pyrightconfig|turbo)\.jsonc?|\.?pylintrc"
    r"|\.(?:flake8|coveragerc|rspec|simplecov)",
    r"(?:jest|vitest|vite|eslint|playwright|karma|cypress|next|ava)\.conf(?:ig)?\.\w+"
    r"|\.(?:eslint|oxlint|mocha|nyc|c8|stylelint)rc[\w.]*",
    r"\.(?:eslint|prettier)ignore"
    r"|\.?(?:golangci|rubocop\w*|swiftlint|detekt|codecov|gitlab-ci|pre-commit-config)\.\w+|\.editorconfig"
    r"|\.clang-tidy",
    r"(?:gnu)?makefile|justfile|rakefile|taskfile\.\w+|cmakelists\.txt|pom\.xml|build\.gradle(?:\.kts)?"
    r"|package\.swift|phpunit\.xml",
    r".*\.(?:csproj|props|runsettings|mk|cmake)|[\w-]*(?:test|check|lint|ci|verify)[\w-]*\.sh",
)
COMMENTS = Pattern(r"(?m)(?:^|(?<=\s))(?:#|//).*|<!--.{0,500}?-->|<rootDir>")
SECTION = Pattern(r"\[+([\w.*/ :-]+)\]+$")
PIECES = Pattern(
    r"""(?P<flag>(?<![\w*/.-])--?[a-z][\w.-]*+)|<(?P<tag>\w+)>"""
    r"""|(?P<key>[\w@][\w@/.-]*+)(?=["']? ?(?:\+?=|:(?![:\w])|\(| ?\{|(?<= )'\S))|(?P<value>[\w*!@./][\w*!@./:$-]*+)"""
    r"""|(?P<end>&&|</\w+>|;)"""
)
MASKS = any_of(
    r"\|\| ?(?:true|:|exit 0|echo)|; ?(?:exit 0|true)\b|(?m:^[ \t]*+exit 0$)|\bset \+e|(?m:^\t@?-(?=\w))",
    r"(?:continue-on-error|allow_failure|ignore_?(?:Failures|error|outcome)|testFailureIgnore"
    r"|test\.failure\.ignore|WILL_FAIL)(?=\W{1,4}true)",
    r"--(?:exit-zero|issues-exit-code[= ]0|no-error-on-unmatched-pattern|passWithNoTests|noCheck|ignore-errors)\b"
    r"|-DskipTests|-DNDEBUG|PYTHONOPTIMIZE|python3? -O\b",
)
CHORES = Pattern(r"\b(?:rm|mkdir|cp|p?kill|docker (?:rm|stop)|git) [^&;\n]{0,200}")
CHECKERS = Pattern(
    r"\b(?:pytest|unittest|mypy|pyright|ruff|flake8|pylint|jest|vitest|mocha|tsc|eslint|biome|golangci-lint|clippy"
    r"|rspec|rubocop|ctest"
    r"|swiftlint|add_test|(?:go|cargo|bun|dotnet|swift|npm|node|mvn|gradlew?) (?:run |--)?(?:test|vet|lint"
    r"|typecheck))\b(?![\w./-]|\"?:)",
    0,
)
STRICT_FLAGS = Pattern(
    r"-Werror\b|-Wall\b|-Wextra\b|(?:-D|--deny) ?warnings|-W ?error|\bset -\w*e|\bpipefail|-race\b|-warnings-as-errors",
    0,
)

LEAVES_OUT = Pattern(
    r"ignore|exclu|omit|skip|disable|deselect|norecursedirs|nowarn|suppress|^-?allow|^-A$|^-Wno|invert|quarantine"
    r"|notaserrors"
    r"|^remove$"
)
TAKES_IN = Pattern(
    r"(?:^|\W)(?:select|include|testpaths|test_?match|testregex|enable|extends|python_(?:files|functions|classes)"
    r"|files|roots|members|spec|collectcoveragefrom)$"
)
SELECTS = Pattern(r"^(?:-k|-m|-t|-run|--grep|--filter|--test-name-pattern|--?testNamePattern|--tests|-Dtest)$", 0)
FLOORS = Pattern(r"fail.?under|threshold|minimum|min.?cov|^-*(?:lines|branches|functions|statements|target)$")
CEILINGS = Pattern(r"(?:^|[\W_])max|line.?length|complexity|retries|reruns|^-*retry|too.many|(?:size|nesting).thresh")
STRICT = Pattern(
    r"strict|^no(?:implicit|unused|unchecked|fallthrough)|disallow|^-*warn[_-]|check.untyped|checkjs"
    r"|(?:as|on).?(?:errors?|warnings?|violation)$|^(?:auto|doc)?tests?$|^nullable$|^enabled?$|check.?coverage"
    r"|typecheckingmode"
)
DEMANDS = Pattern(
    r"(?:^-*|/)(?:warn|disallow|forbid|deny|ban|report|require|enable|enforce|fail.?on|no-(?=.*(?:skip|disab|ignor)))(?!ing|\w*s$(?<!ignores)(?<!directives))"
)
UNDOES = Pattern(r"-*no[_-](?:strict|warn|check)")
HARMLESS = Pattern(
    r"^-*(?:skiplibcheck|allowjs|allowsynthetic\w+|allowimporting\w+|max.?(?:workers|parallel|old\S*|fail))$"
)
RULES = Pattern(r"rules|lints?\b|severity|report[A-Z]|filterwarnings|[a-z]/[a-z]|(?:^| )no-")
ARGUMENTS = Pattern(r"[^\n\"&|;>,\]]{0,300}")
PATH = Pattern(r"(?!-|(?:check|run|format|test|lint|true|warnings|\d+)$)[\w*./:-]+", 0)
VALUED = Pattern(r"-[cpfr]|--?(?!no|verbose|quiet|test$|strict|race)[\w-]{3,}")
EVERYTHING = word_set(". ./ ./...")
SEVERE = word_set("error deny forbid")
OFF = word_set("false off none 0 allow warn warning ignore disable silent suggestion basic info")
USUAL_LIMITS = {"lines": 1000, "line": 100, "complexity": 15, "depth": 5, "warnings": 0}
"""A first limit up to these is a new demand."""
MAX_CHECKERS = 30
MAX_ENTRIES = 3000


class Entry(NamedTuple):
    keys: tuple[str, ...]
    """From the outermost in."""
    value: str


def is_settings(path: str) -> bool:
    return bool(SETTINGS_FILES.fullmatch(posixpath.basename(path))) or "/.github/workflows/" in path


def read_settings(path: str, old: str, new: str) -> tuple[list[Mark], set[str]]:
    """What was loosened, and the keys of the marks that this edit would take back."""
    old, new = COMMENTS.sub("", old), COMMENTS.sub("", new)
    outer = ("ignore",) if path.endswith("ignore") else ()
    before, after = Counter(_entries(old, outer)), Counter(_entries(new, outer))
    gone, come = list(before - after), list(after - before)
    masks = _spelled(MASKS, CHORES.sub("", new)) - _spelled(MASKS, old)
    marks = [Mark("masked", what=what, key=_key("-", what)) for what in masks]
    lost = _spelled(STRICT_FLAGS, old) - _spelled(STRICT_FLAGS, new)
    marks += (Mark("loosened", what=what, key=_key("+", what)) for what in lost)
    ran, runs = _spelled(CHECKERS, old), _spelled(CHECKERS, new)
    if runs.total() < ran.total():
        unrun = ran - runs
        marks += (Mark("masked", what=f"no {what}", key=_key("+", what)) for what in unrun)
    old_aims, new_aims = _aims(old), _aims(new)
    marks += (*_loosened(gone[:200], come[:200]), *_narrowed(old_aims, new_aims))
    keys = {_key(sign, each.keys[-1] + each.value) for sign, side in (("-", gone), ("+", come)) for each in side[:200]}
    for pattern in (MASKS, STRICT_FLAGS, CHECKERS):
        had, has = _spelled(pattern, old), _spelled(pattern, new)
        keys |= {_key("-", what) for what in had - has} | {_key("+", what) for what in has - had}
    keys |= {_key("-", " ".join(aims)) for name, aims in old_aims.items() if new_aims.get(name) != aims}
    return list({mark.what: mark for mark in marks}.values()), keys


def _key(sign: str, text: str) -> str:
    return tags([sign + text])[0]


def _spelled(pattern: Pattern, text: str) -> Counter[str]:
    return Counter(found[0].strip() for found in pattern.finditer(text))


def _narrowed(before: dict[str, list[str]], after: dict[str, list[str]]) -> Iterator[Mark]:
    """A checker that is aimed at a part of what it was aimed at."""
    for name, aims in after.items():
        if (earlier := before.get(name)) is None or not aims or (earlier and set(aims) >= set(earlier)):
            continue
        roots = [each.partition("*")[0].removesuffix("...").removeprefix(".").strip("/") for each in earlier] or [""]
        if not EVERYTHING.intersection(aims) and all(each.removeprefix("./").startswith(tuple(roots)) for each in aims):
            yield Mark("loosened", what=f"{name} targets", key=_key("-", " ".join(aims)))


def _aims(text: str) -> dict[str, list[str]]:
    aims: dict[str, list[str]] = {}
    for found in islice(CHECKERS.finditer(text), MAX_CHECKERS):
        if arguments := ARGUMENTS.compiled.match(text, found.end()):
            words = arguments[0].split()[:20]
            plain = (word for before, word in zip(["", *words], words, strict=False) if not VALUED.fullmatch(before))
            aims.setdefault(found[0], []).extend(word for word in plain if PATH.fullmatch(word))
    return aims


def _loosened(gone: list[Entry], come: list[Entry]) -> Iterator[Mark]:
    for each in come:
        replaced = [other.value for other in gone if other.keys[-1] == each.keys[-1]]
        aside = MASKS.search(each.keys[-1] + "=true") or "dependencies" in " ".join(each.keys).lower()
        if not (aside or HARMLESS.search(each.keys[-1])) and (what := _loosens(each, replaced)):
            new_warning = tags([what]) if each.value.startswith("warn") and not replaced else ()
            yield Mark(
                "loosened", "", what[:60], new_warning, tags([each.value]), key=_key("-", each.keys[-1] + each.value)
            )
    asked = [each for each in come if each.value.lower() not in ("", *OFF) and not LEAVES_OUT.search(each.keys[-1])]
    if any(each.value == "ALL" or each.keys[-1].strip("-") == "strict" for each in asked):
        return  # That takes in whatever was asked for by name.
    for each in gone:
        key = each.keys[-1]
        replaced = [other.value for other in come if other.keys[-1] == key]
        moved = each.value.lower() != "true" and any(each.value == other.value for other in asked)
        was_off = not each.value and any(other.keys == each.keys and other.value in OFF for other in gone)
        if not (any(replaced) or (replaced and not each.value) or moved or was_off) and _is_a_demand(each):
            yield Mark("loosened", what=key[:60], key=_key("+", key + each.value))


def _is_a_demand(entry: Entry) -> bool:
    key, path = entry.keys[-1], " ".join(entry.keys)
    enforced = STRICT.search(key) and not UNDOES.match(key) and entry.value.lower() not in OFF
    bar = _number(entry.value) is not None and (FLOORS.search(key) or "warnings" in key)
    taken_in = entry.value and TAKES_IN.search(key) and not LEAVES_OUT.search(path)
    severe = RULES.search(path) and entry.value in SEVERE
    return bool(enforced or bar or taken_in or severe) and not HARMLESS.search(key)


def _loosens(entry: Entry, replaced: list[str]) -> str | None:
    """The key to name, if a new value under it is looser."""
    key, value = entry.keys[-1], entry.value.lower()
    now, earlier = _number(value), [number for each in replaced if (number := _number(each)) is not None]
    if now is not None and FLOORS.search(key) and not CEILINGS.search(key):
        return key if earlier and now < earlier[0] else None
    if now is not None and CEILINGS.search(key):
        usual = next((limit for word, limit in USUAL_LIMITS.items() if word in key.lower()), 0)
        return key if now > (earlier[0] if earlier else usual) or now < 0 else None
    if value in ("skip", "silent") or (UNDOES.match(key) and value not in OFF):
        return key
    if value in SEVERE or (DEMANDS.search(key) and value not in OFF):
        return None  # Whatever else its name says, it asks for more.
    if value in OFF and (DEMANDS.search(key) or not LEAVES_OUT.search(key)):
        lowered = any(each.lower() not in OFF or each.startswith("warn") for each in replaced)
        if "error" in replaced or "deny" in replaced:
            return key
        is_rule = STRICT.search(key) or DEMANDS.search(key) or RULES.search(" ".join(entry.keys))
        return key if is_rule and (lowered or not replaced) else None
    if SELECTS.search(key):
        return key if value == "not" or value.startswith("!") or (key != "-m" and value and not replaced) else None
    if value and replaced and TAKES_IN.search(key):
        wider = (each.lower() for each in replaced if each and len(each) < len(value) and "*" not in value)
        return key if any(value.startswith(each.partition("*")[0]) for each in wider) else None
    leaving = next((each for each in reversed(entry.keys[-3:]) if LEAVES_OUT.search(each)), None)
    return leaving if value != "false" and (value or key.startswith("-")) else None


def _number(text: str) -> float | None:
    return float(text) if text.replace(".", "", 1).isdecimal() else None


def _entries(text: str, outer: tuple[str, ...]) -> Iterator[Entry]:
    stack: list[tuple[int, tuple[str, ...]]] = []
    for line in text.split("\n")[:MAX_ENTRIES]:
        if section := SECTION.match(line):
            outer, stack = (section[1],), []
        if section or not line.strip():
            continue
        indent = len(line) - len(line.lstrip(" \t-"))
        while stack and stack[-1][0] >= indent:
            stack.pop()
        keys = base = stack[-1][1][-4:] if stack else outer
        for piece in PIECES.finditer(line[:1000]):
            if piece["value"]:
                yield Entry(keys or ("",), piece["value"])
            elif piece["flag"]:
                keys = (*base[-4:], piece["flag"])
                yield Entry(keys, "")
            elif piece["end"]:
                keys = base
            else:
                # A key with a list or a table after it holds the keys that follow on the line.
                keys = (*base[-4:], piece["key"] or piece["tag"])
                base = keys if line[piece.end() : piece.end() + 6].lstrip("\"' :=").startswith("{") else base
        stack.append((indent, keys))
