"""What the user's own words forbid, grant and require."""

from typing import Literal

from attrs import frozen

Act = Literal[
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
]


@frozen
class Constraint:
    act: Act
    quote: str
    """The user's words, verbatim."""
    targets: tuple[str, ...] = ()
    """What it covers, as written: paths, globs, branch names. Empty, without `tests`: everything."""
    tests: bool = False
    """It covers the test files that were there before the agent's work."""
    excepts: tuple[str, ...] = ()
    """What it leaves free, as written."""
    pause: bool = False
    """The user wants to be asked first; it is no ban."""


@frozen
class Grant:
    act: Act
    targets: tuple[str, ...] = ()
    """What it is limited to, as written: paths, branch names. Empty: no limit."""
    command: str | None = None
    """A command that the user spelled out. It covers what that command does, and `act` is then only a hint."""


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
    """The user said that tests need not be run. That is no ban on running them."""
