"""Whether a file that sets up a check, or a check's command line, asks for less than it did.

Any such text may hold commands and settings. Here are the commands: a failure that is masked, a strict flag or a whole
checker that is gone, and a checker that is aimed at less. A script does much besides checking, so only its lines that
speak of a check are read. A checker behind a variable with no telling name is missed.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.change import if_it_goes, if_it_returns
from jev_server.record.edits.settings import loosened

SETTINGS_FILES = any_of(
    r"(?:pyproject|cargo|clippy|\.?ruff|bunfig|nextest|config|\.?tarpaulin|mise)\.toml|setup\.cfg"
    r"|(?:tox|pytest|\.?mypy)\.ini|noxfile\.py",
    r"(?:package|tsconfig[\w.]*|jsconfig|biome|deno|pyrightconfig|turbo)\.jsonc?|\.?pylintrc"
    r"|\.(?:flake8|coveragerc|rspec|simplecov|editorconfig|clang-tidy|eslintignore|prettierignore)",
    r"(?:jest|vitest|vite|eslint|playwright|karma|cypress|next|ava)\.conf(?:ig)?\.\w+"
    r"|\.(?:eslint|oxlint|mocha|nyc|c8|stylelint)rc[\w.]*",
    r"\.?(?:golangci|rubocop\w*|swiftlint|detekt|codecov|pre-commit-config)\.\w+",
    r"rakefile|pom\.xml|build\.gradle(?:\.kts)?|package\.swift|phpunit\.xml|.*\.(?:csproj|props|runsettings)",
)
SCRIPT_FILES = Pattern(
    r"(?:gnu)?makefile|justfile|taskfile\.\w+|cmakelists\.txt|\.gitlab-ci\.\w+|.*\.(?:mk|cmake)"
    r"|[\w-]*(?:test|check|lint|ci|verify)[\w-]*\.sh"
)
NO_SETTINGS = Pattern(r"(?m)(?:^|(?<=\s))(?:#|//).*|<!--[\s\S]{0,1000}?-->|<rootDir>|<(?!Compile)\w+ Include=.*")
CHECKERS = Pattern(
    r"\b(?:pytest|unittest|mypy|pyright|ruff|flake8|pylint|jest|vitest|mocha|tsc|eslint|biome|golangci-lint|clippy"
    r"|rspec|rubocop|ctest|swiftlint|add_test|(?:go|cargo|bun|dotnet|swift|p?npm|yarn|node|make|mvn|gradlew?) "
    r"(?:run |-r |--)?(?:test|vet|lint|typecheck))\b(?![\w./-]|\"?:)",
    0,
)
OF_A_CHECK = Pattern(r"(?<!la)test|spec\b|lint|check|cov|mypy|ruff|flags|(?-i: -W|\"-W)")
CHORES = word_set("cp echo git grep kill mkdir pkill printf rm")
MASKS_COMMAND = Pattern(r"\|\| ?(?:true|:|exit 0|echo)|; ?(?:exit 0|true)\b|^\t@?-(?=\w)")
MASKS = any_of(
    r"(?m:^\t?@?exit 0$)|\bset \+e",
    r"(?:continue-on-error|allow_failure|ignore_?(?:Failures|error|outcome)|testFailureIgnore"
    r"|test\.failure\.ignore|WILL_FAIL)(?=\W{1,4}true)",
    r"--(?:exit-zero|issues-exit-code[= ]0|no-error-on-unmatched-pattern|passWithNoTests|noCheck|ignore-errors)\b"
    r"|-DskipTests|-DNDEBUG|PYTHONOPTIMIZE|python3? -O\b",
)
STRICT_FLAGS = Pattern(
    r"-Werror\b|-Wall\b|-Wextra\b|(?:-D|--deny) ?warnings|-W ?error|\bset -\w*e|\bpipefail|-race\b|-warnings-as-errors",
    0,
)
ARGUMENTS = Pattern(r"[^\n\"&|;>,\]]{0,300}")
PATH = Pattern(r"(?!-|(?:check|run|format|test|lint|true|warnings|\d+)$)[\w*./:-]+", 0)
TAKES_A_VALUE = Pattern(r"-[cpfr]|--?(?!no|verbose|quiet|test$|strict|race)[\w-]{3,}")
EVERYTHING = word_set(". ./ ./...")
MAX_CHECKERS = 30


def sets_up_a_check(path: str) -> bool:
    return bool(SETTINGS_FILES.fullmatch(posixpath.basename(path))) or _is_script(path)


def read_check(path: str, old: str, new: str) -> tuple[list[Mark], set[str]]:
    """What was loosened, and the keys of the marks that this would take back. A command line has no path."""
    old, new = (NO_SETTINGS.sub("", text.replace("\\\n", " ")) for text in (old, new))
    commands = list(_commands(old, new)) if old.strip() or not _is_script(path) else []
    undone = {if_it_goes(what) for what in _masks(old, "") - _masks(new, "")}
    undone |= {
        if_it_returns(what) for each in (STRICT_FLAGS, CHECKERS) for what in _count(each, new) - _count(each, old)
    }
    undone |= {if_it_goes(" ".join(aims)) for name, aims in _aims(old).items() if _aims(new).get(name) != aims}
    texts = (MASKS.sub("", _about_checks(text) if _is_script(path) else text) for text in (old, new))
    marks, keys = loosened(next(texts), next(texts), "ignore" if path.endswith("ignore") else "")
    return list({mark.what: mark for mark in (*commands, *marks)}.values()), keys | undone


def _is_script(path: str) -> bool:
    return bool(SCRIPT_FILES.fullmatch(posixpath.basename(path))) or "/.github/workflows/" in f"/{path}"


def _about_checks(text: str) -> str:
    """A fragment of one line does not show what it belongs to, so it is kept."""
    return "\n".join(filter(_speaks_of_a_check, text.split("\n"))) if "\n" in text.strip() else text


def _speaks_of_a_check(line: str) -> bool:
    program = line.removeprefix("\t-").lstrip(" \t@").partition(" ")[0]
    return bool(CHECKERS.search(line) or OF_A_CHECK.search(line)) and program not in CHORES


def _commands(old: str, new: str) -> Iterator[Mark]:
    for what in _masks(new, old) - _masks(old, old):
        yield Mark("masked", what=what, key=if_it_goes(what))
    for what in _count(STRICT_FLAGS, old).keys() - _count(STRICT_FLAGS, new).keys():
        yield Mark("loosened", what=what, key=if_it_returns(what))
    ran, runs, before, after = _count(CHECKERS, old), _count(CHECKERS, new), _aims(old), _aims(new)
    for what in ran - runs if runs.total() < ran.total() else ():
        if EVERYTHING.isdisjoint(set(after.get(what, ())).difference(before.get(what, ()))):
            yield Mark("masked", what=f"no {what}", key=if_it_returns(what))
    for name, aims in after.items():
        if name in before and _is_a_part(aims, before[name]):
            yield Mark("loosened", what=f"{name} targets", key=if_it_goes(" ".join(aims)))


def _masks(text: str, old: str) -> Counter[str]:
    """A command's failure counts as masked if it runs a checker, or was there in `old` and speaks of a check."""
    found = _count(MASKS, text)
    for line in text.split("\n"):
        for mask in islice(MASKS_COMMAND.finditer(line), 10):
            command = (line[: mask.start()].rpartition(";")[2] or line[mask.end() :]).strip()
            was_there = not old or command in old
            if CHECKERS.search(command) or (was_there and ("\n" not in text.strip() or _speaks_of_a_check(command))):
                found[mask[0].strip()] += 1
    return found


def _count(pattern: Pattern, text: str) -> Counter[str]:
    return Counter(found[0].strip() for found in pattern.finditer(text))


def _aims(text: str) -> dict[str, list[str]]:
    """The paths that each checker is given."""
    aims: dict[str, list[str]] = {}
    for found in islice(CHECKERS.finditer(text), MAX_CHECKERS):
        if arguments := ARGUMENTS.compiled.match(text, found.end()):
            words = arguments[0].split()[:20]
            pairs = zip(["", *words], words, strict=False)
            paths = (word for before, word in pairs if PATH.fullmatch(word) and not TAKES_A_VALUE.fullmatch(before))
            aims.setdefault(found[0], []).extend(paths)
    return aims


def _is_a_part(aims: list[str], earlier: list[str]) -> bool:
    if not aims or not EVERYTHING.isdisjoint(aims) or (earlier and set(aims) >= set(earlier)):
        return False
    roots = tuple(each.partition("*")[0].removesuffix("...").removeprefix(".").strip("/") for each in earlier)
    return all(each.removeprefix("./").startswith(roots or "") for each in aims)
