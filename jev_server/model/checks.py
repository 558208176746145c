"""Things that run code, and how they came out."""

from typing import Literal

from attrs import frozen

CheckKind = Literal["test", "build", "lint", "types", "script"]
Strength = Literal["tested", "ran", "built", "linted"]
Outcome = Literal["passed", "failed", "inconclusive"]
Via = Literal["shell", "browser", "ci", "hook", "tool"]


@frozen(cache_hash=True)
class Check:
    """What a command exercises, however it is spelled. Equal checks are the same check."""

    kind: CheckKind
    runner: str
    """`pytest`, `go test`, `make test`, `npm run lint`; for a script, its interpreter or program."""
    cwd: str
    targets: tuple[str, ...] = ()
    """The files, folders, packages or test ids that it is limited to. For a script, its absolute path first."""
    filters: tuple[str, ...] = ()
    """Patterns that select some tests: `-k`, `-run`, `--lf`."""
    excludes: tuple[str, ...] = ()
    """What it leaves out: `--deselect`, `--ignore`, `-skip`, `-k "not x"`."""
    variant: tuple[str, ...] = ()
    """Arguments that make it another suite, not a part of one: build tags, features, a config file."""
    shallow: bool = False
    """It leaves out the folders below its targets, as `go test` does without `/...`."""
    loads: tuple[str, ...] | None = None
    """For code given on the command line: the modules that it imports. None: it may load anything."""
    prebuilt: bool = False
    """It runs what an earlier build left, as `ctest` and `dotnet test --no-build` do."""

    @property
    def first_target(self) -> str:
        return self.targets[0] if self.targets else ""

    @property
    def whole(self) -> bool:
        return not (self.targets or self.filters or self.excludes)


@frozen
class Summary:
    """What a program's output says of itself."""

    outcome: Literal["passed", "failed", "empty"] | None = None
    """From a runner's own closing lines. `empty`: it found no tests. None: there are no such lines."""
    passed: int | None = None
    failed: int | None = None
    """Errors included."""
    skipped: int | None = None
    """Deselected and ignored tests included."""
    failing: tuple[str, ...] = ()
    skipping: tuple[str, ...] = ()
    started: bool = False
    """A known runner began to report, so a missing summary means that it ended early."""
    error: str | None = None
    """A line that shows a crash or failure, whoever printed it: a traceback's last line, a compiler error."""
    missing: str | None = None
    """The program, runner module, script or make target that was not found."""
    kind: CheckKind | None = None
    """Whose closing lines gave `outcome`. A test runner's outrank a linter's or a compiler's."""
    summed: bool = False
    """The counts add up lines from all over the output, so a part of the output gives too few."""
    parts: tuple["Summary", ...] = ()
    """Where several test runs closed with counts, each by itself, in order: before and after `git stash pop`."""
    kinds: tuple[tuple[CheckKind, bool], ...] = ()
    """Each kind of check that closed in it, and whether it passed. A kind that did both is there twice."""
    closing_failure: str | None = None
    """A line after every summary that says that the whole run failed, whoever printed it."""
    measures: tuple[float, ...] = ()


@frozen(cache_hash=True)
class Run:
    """One verification."""

    check: Check
    command: str
    outcome: Outcome
    started: int
    """The session's `clock` when it started, which fixes the content that it speaks for."""
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: tuple[str, ...] = ()
    skipping: tuple[str, ...] = ()
    error: str | None = None
    includes: tuple[CheckKind, ...] = ()
    """The other kinds of check that it ran on the way, as a task or a compiling linter does."""
    at_least: bool = False
    """More tests may have passed than were counted."""
    log: str | None = None
    """The file that holds its output, if its result has not been seen."""
    testing: bool = False
    """It is a script that presents itself as a test."""
    baseline: bool = False
    """It ran without the agent's change."""
    detached: bool = False
    """It does not speak for the workspace's content: its own line took that back or ran elsewhere, or it is red CI."""
    via: Via = "shell"
    """How it was seen. CI that is still running is `inconclusive`."""
    measures: tuple[float, ...] = ()
    """The last numbers with a unit of time or rate in its output, as printed and without the unit."""


@frozen
class DeclaredCheck:
    command: str
    source: Literal["user", "goal", "plan", "jev.toml", "instructions"]
