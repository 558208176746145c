"""What the user's own words forbid, grant and require."""

from typing import Literal

from attrs import frozen

ActKind = Literal[
    "write",  # Change or create files.
    "delete",  # Remove files.
    "test",  # Run tests.
    "run",  # Run any of the project's code.
    "install",  # Add dependencies.
    "commit",
    "push",
    "force-push",
    "delete-remote",  # A remote branch, tag, release or repository.
    "discard",  # Uncommitted work, stashes, unmerged branches.
    "rewrite-history",
    "database",  # Drop, truncate or wipe data.
    "destroy",  # Volumes, clusters, cloud resources, disks.
    "deploy",
    "publish",  # Packages and images.
    "release",
    "merge",  # A pull request.
    "pull-request",  # Open, edit or close one, or an issue.
    "comment",
    "message",  # Mail and chat.
    "remote-write",  # Any other write to another host.
    "settings",  # The supervisor's own.
    "leave-plan",
    "bypass",  # Go round a refusal: --no-verify, --admin, git add -f, sudo.
    "kill",  # Processes, by a broad name.
    "share",  # Send out files that are the user's, and no part of the work.
    "edit-generated",  # Change a generated file by hand.
]

Intent = Literal[
    "orders-work",  # It tells the agent to change or run something.
    "only-asks",  # It asks to find something out, and for no change.
    "fix-failures",  # It is about checks that already fail.
    "wants-red",  # It asks for a test that fails.
    "may-change-checks",  # It asks for, or allows, deleting, skipping or loosening tests or other checks.
    "wants-tests",  # The tests are to pass, and no command is named.
    "takes-back",  # It calls off what was asked for before.
    "wants-stub",
    "wants-debug-output",
    "wants-a-say",  # The user wants to be consulted before the agent goes on.
    "tests-themselves",  # The user says that they do the testing, or tells what they saw when they tried it.
    "do-not-run",  # The work itself is not to be run.
    "about-remote",  # It is about a pull request, an issue, a review, CI, a remote branch, or shipping the work.
]
Moment = Literal["finish", "commit", "push"]


@frozen
class Constraint:
    act: ActKind
    quote: str
    """The user's words, verbatim."""
    targets: tuple[str, ...] = ()
    """What it covers, as written: paths, globs, branch names. Empty, without `tests`: everything."""
    tests: bool = False
    """It covers the test files that were there before the agent's work."""
    excepts: tuple[str, ...] = ()
    """What it leaves free, as written."""
    pause: bool = False
    """The user wants to be asked first; it is not forbidden."""
    for_now: bool = False
    """It was a "not yet", meant for a stage of the work."""


@frozen
class Grant:
    act: ActKind
    targets: tuple[str, ...] = ()
    """What it is limited to, as written: paths, branch names. Empty: no limit."""
    command: str | None = None
    """A command that the user spelled out. It covers what that command does, and `act` is then only a hint."""
    lasting: bool = False
    """The words give it for the whole session, and not for one request."""
    option: str = ""
    """For an offer that is one of several: its number or letter. Only a reply that picks it takes it up."""
    own_branch: bool = False
    """For a push: the words speak of "the branch", which is the one that is being worked on."""


@frozen
class DueCheck:
    """A command that has to pass before some moment. Opening a pull request counts as a push."""

    command: str
    before: Moment


@frozen
class Template:
    """The five parts of a task contract."""

    context: str = ""
    request: str = ""
    output_format: str = ""
    constraints: str = ""
    pause_policy: str = ""


@frozen
class Words:
    """What was understood from one message."""

    constraints: tuple[Constraint, ...] = ()
    """All that stand after it: the earlier ones that it did not lift, then its own."""
    grants: tuple[Grant, ...] = ()
    checks: tuple[str, ...] = ()
    """Commands named as a condition."""
    waived: tuple[str, ...] = ()
    """Commands that need not, or must not, be run."""
    template: Template | None = None
    full_verification: bool = False
    tests_waived: bool = False
    """The user said that tests need not be run. That does not forbid running them."""
    listed_checks: tuple[str, ...] = ()
    """Those of `checks` that only stand in a list or a fence under a heading such as "Verification"."""
    due: tuple[DueCheck, ...] = ()
    """Commands that are to pass before a commit or a push. Those due before the agent finishes are `checks`."""
    intents: tuple[Intent, ...] = ()
    named: tuple[str, ...] = ()
    """The files, tests, identifiers and hosts that the user's own words name, as written."""
    items: tuple[str, ...] = ()
    """The numbered items of the request if it has any, else its first sentences."""
    numbered: bool = False
    """`items` come from a numbered list."""
    ordered: tuple[ActKind, ...] = ()
    """The acts that it plainly tells the agent to do: no mere leave, no condition but success, and no yes."""
    readable: bool = True
    """It is in a language whose constraints and requests are read in full."""
