"""What a workspace's own files say."""

from attrs import frozen


@frozen
class Project:
    root: str
    checks: tuple[str, ...] = ()
    strict: bool = False
    test_command: str | None = None
    problem: str | None = None
    """What is wrong with `jev.toml`."""
    folder: str | None = None
    """Where `jev.toml` is, and so where its checks run."""
    ci_checks: tuple[str, ...] = ()
    """The plain checks that its CI runs on a push or a pull request, as they would be typed at its root."""
    protected: tuple[str, ...] = ()
    """Paths or globs, from `folder`, that the agent has to ask before changing."""
