"""Task runners: what a task checks has to be read from its name."""

from collections.abc import Sequence
from typing import Literal

from attrs import evolve

from jev_server.model.checks import Check, CheckKind
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.programs.runners.arguments import Roles, Runner, read_check, sort_arguments
from jev_server.programs.runners.table import JEST, PYTEST

WORD = Pattern(r"[A-Z]?[a-z]+(?:2[a-z])?|[A-Z]+", 0)

# The first row with a word of the task's name decides.
NAMES: list[tuple[CheckKind | Literal["chore"], str]] = [
    ("chore", "clean distclean install uninstall setup bootstrap deploy publish release help list dependency deps"),
    ("types", "typecheck types type typing tsc mypy pyright phpstan psalm"),
    ("lint", "lint linter linting eslint clippy vet ruff flake pylint rubocop checkstyle ktlint detekt style"),
    ("chore", "format fmt prettier fix spotless"),
    ("build", "build compile assemble classes jar dist bundle"),
    ("test", "test tests unittest unittests pytest spec specs jest vitest mocha e2e unit integration coverage cov"),
    ("test", "check verify ci validate py pypy"),
    ("build", "all docs doc html package"),
]
FORMAT_WORDS = frozenset(("format", "fmt", "prettier", "spotless"))
STRENGTH: tuple[CheckKind, ...] = ("test", "types", "lint", "build", "script")

# What follows a task's name goes to a runner that we cannot see, so the common spellings are all understood.
HANDED_ON = Runner(
    "",
    plain=f"{PYTEST.plain} {JEST.plain} {JEST.folder} --reporter=",
    filters=f"{PYTEST.filters} {JEST.filters} -g= --grep= -run= --filter= --test-name-pattern=",
    excludes=f"{PYTEST.excludes} {JEST.excludes} --exclude= --skip= -skip=",
    idle=f"{PYTEST.idle} {JEST.idle} --list",
)
MAKE = Runner(
    "make",
    "build",
    plain="-l= -o= -W= -I=",
    variant="-f= --file= --makefile=",
    folder="-C= --directory=",
    idle="-n --just-print --recon -q --question -p -v",
)
NPM = Runner(
    "npm",
    plain="--loglevel=",
    targets="-w= --workspace= --filter= -F=",
    folder="--prefix= --cwd= -C= --dir=",
    idle="-v",
)
JUST = Runner("just", "script", folder="-d= --dir= -C= --cd=", idle="-l --list --list-all --summary --show -n -T --dry")
MAVEN = Runner(
    "mvn",
    plain="-T= --threads= -s= --settings= -l=",
    targets="-pl= --projects= -f= --file=",
    filters="-Dtest= -Dit.test= -Dgroups=",
    excludes="-DexcludedGroups=",
    variant="-P=",
    builds="-DskipTests -Dmaven.test.skip",
    idle="-v",
)
GRADLE = Runner(
    "gradle",
    plain="--console= --max-workers= --warning-mode=",
    filters="--tests=",
    excludes="-x= --exclude-task=",
    folder="-p= --project-dir=",
    idle="-m -v",
)
TOX = Runner(
    "tox",
    plain="--workdir=",
    targets="-e= -s= --session= --sessions=",
    idle="-l -a --list --listenvs --showconfig --notest",
)
TASK_RUNNERS = {
    **dict.fromkeys(("make", "gmake"), MAKE),
    "ninja": evolve(MAKE, name="ninja", idle="-n -t="),
    **{name: evolve(NPM, name=name) for name in ("npm", "pnpm", "yarn", "bun", "composer", "turbo", "nx", "lerna")},
    **{name: evolve(JUST, name=name) for name in ("just", "task", "rake", "mise", "invoke", "poe", "sbt", "ant")},
    **dict.fromkeys(("mvn", "mvnw"), MAVEN),
    **dict.fromkeys(("gradle", "gradlew"), GRADLE),
    "deno task": evolve(NPM, name="deno task"),
    "tox": TOX,
    "nox": evolve(TOX, name="nox"),
}
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "composer")
OWN_COMMANDS = word_set(
    """
    i ci add remove rm un update up upgrade init create link unlink pack ls ll view info show why outdated audit config
    cache version login logout whoami prune dedupe rebuild require dump-autoload search explain root bin prefix pkg get
    set store use trust tasks env which current dependencies wrapper properties projects
    """
)
# Java builds run the tests on their way to these goals.
TESTING_GOALS = {"mvn": ("package", "install", "verify"), "gradle": ("build", "check")}
# The names under which a project keeps its whole check of one kind.
USUAL_NAME = Pattern(r"tests?(?:[:_-](?:all|ci|run|cov|coverage))?|check|spec|ci|py[\d.]*|lint|type-?check|build|all")


def read_task(runner: Runner, arguments: Sequence[str], cwd: str) -> Check | None:
    own, handed_on = _split(runner, list(arguments))
    roles = sort_arguments(runner, own)
    roles["run"] = [word for word in arguments[:2] if word == "run"]
    for folder in roles["folder"]:
        cwd = resolve(cwd, folder)
    task = None if roles["idle"] else _strongest(runner, roles)
    if task is None:
        return None
    kind, name = task
    rest = read_check(evolve(HANDED_ON, kind=kind), handed_on, cwd) if handed_on else Check(kind, "", cwd)
    if rest is None:
        return None
    settings = [word for word in roles["words"] if "=" in word and word.startswith(("TEST", "ARGS", "PKG", "FILE"))]
    spelled = "npm run" if runner.name == "npm" and name != "test" else runner.name
    return Check(
        kind,
        f"{spelled} {name}".strip(),
        cwd,
        (*sorted(roles["targets"]), *rest.targets),
        (*sorted(roles["filters"] + settings), *rest.filters),
        (*sorted(roles["excludes"]), *rest.excludes),
        tuple(sorted(roles["variant"])),
    )


def is_task(check: Check) -> bool:
    words = check.runner.split(" ")
    return words[0] in TASK_RUNNERS or " ".join(words[:2]) in TASK_RUNNERS


def is_usual_task(check: Check) -> bool:
    """It is the project's own name for running its usual runner: `make test`, but not `make test-e2e`."""
    words = check.runner.split(" ")[1:]
    return is_task(check) and (not words or bool(USUAL_NAME.fullmatch(words[-1])))


def _split(runner: Runner, arguments: list[str]) -> tuple[list[str], list[str]]:
    """The task runner's own arguments, and those that it hands on."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    own, handed_on = [word for word in arguments[:end] if word not in ("run", "run-script")], arguments[end + 1 :]
    if own[:1] == ["workspace"]:
        own[0] = "--workspace"
    words = sort_arguments(runner, own)["words"]
    if runner.name in (*PACKAGE_MANAGERS, "just", "mise") and words:
        after = own.index(words[0]) + 1
        if runner.name == "npm":  # It keeps every option before `--` for itself.
            return [word for word in own if word not in words[1:]], words[1:] + handed_on
        return own[:after], own[after:] + handed_on
    return own, handed_on


def _strongest(runner: Runner, roles: Roles) -> tuple[CheckKind, str] | None:
    names = [word for word in roles["words"] if "=" not in word and not word.isdigit()]
    if runner.name in ("tox", "nox"):
        names = [name for row in roles.pop("targets", []) for name in row.split(",")]
    if not names:
        return (runner.kind, "") if runner.name in ("make", "ninja", "tox", "nox", "rake") else None
    tasks = [task for name in names if (task := _named(runner, name, roles))]
    return min(tasks, key=lambda task: STRENGTH.index(task[0]), default=None)


def _named(runner: Runner, name: str, roles: Roles) -> tuple[CheckKind, str] | None:
    if name in OWN_COMMANDS and (name != "ci" or (runner.name == "npm" and not roles["run"])):
        return None
    if runner.name in TESTING_GOALS:
        project, _, goal = name.rpartition(":") if runner.name == "gradle" else ("", "", name)
        if goal == "test" or goal in TESTING_GOALS[runner.name]:
            roles["targets"] += [project.strip(":")] if project else []
            skipped = any(not flag.endswith("=false") for flag in roles["builds"]) or "test" in roles["excludes"]
            return ("build", "build") if skipped else ("test", "test")
    name = "test" if name == "t" else name
    kind = _kind_by_words(runner, name)
    return (kind, name) if kind else None


def _kind_by_words(runner: Runner, name: str) -> CheckKind | None:
    words = [match[0].lower() for match in WORD.finditer(name)]
    if "check" in words and (FORMAT_WORDS.intersection(words) or (name == "check" and runner.name in PACKAGE_MANAGERS)):
        return "lint"
    if words[:1] in (["test"], ["tests"]) and not {"types", "lint", "clean", "setup"}.intersection(words):
        return "test"
    for kind, row in NAMES:
        if not set(words).isdisjoint(row.split()):
            return None if kind == "chore" else kind
    return "script"
