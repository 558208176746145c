"""One thing that a call would do, in the terms in which users forbid and allow things."""

from attrs import frozen

from jev_server.model.words import ActKind

PHRASES: dict[ActKind, str] = {
    "write": "change files",
    "delete": "delete files",
    "test": "run tests",
    "run": "run code",
    "install": "install dependencies",
    "commit": "make a commit",
    "push": "push to a remote",
    "force-push": "overwrite history on a remote",
    "delete-remote": "delete something from a remote service",
    "discard": "discard work that may exist nowhere else",
    "rewrite-history": "rewrite git history",
    "database": "destroy data in a database",
    "destroy": "destroy resources and the data on them",
    "deploy": "change a deployed system",
    "publish": "publish to a registry",
    "release": "make or change a release",
    "merge": "merge a pull request",
    "pull-request": "open or change a pull request or issue",
    "comment": "post a comment",
    "message": "send a message",
    "remote-write": "write to another host",
    "settings": "change the supervisor's own settings",
    "leave-plan": "go outside the approved plan",
    "bypass": "go round a refusal",
    "kill": "end every process of that name, whoever started it",
    "share": "send out files that are no part of the work",
    "edit-generated": "change a generated file by hand",
}
# Nobody is asked about these unless they said so.
EVERYDAY: tuple[ActKind, ...] = ("write", "test", "run", "install", "commit")


@frozen
class Act:
    kind: ActKind
    means: str
    """How it is done, without its targets: `git push`, `npm publish`."""
    targets: tuple[str, ...] = ()
    """Branches, tables, resources or hosts; absolute paths where `on_files`."""
    harmless: bool = False
    """It needs no consent, though a constraint may still forbid it."""
    on_files: bool = False
    detail: str | None = None
    """What it would do, where there is more to say than its act's phrase."""
    remote: str | None = None
    """The git remote, or the host of a web request."""
    routine: bool = False
    """Others see it, but it can be taken back. Pull requests and comments always are."""
    lease: bool = False
    """A forced push that fails if someone else has pushed."""

    @property
    def phrase(self) -> str:
        return self.detail or PHRASES[self.kind]

    @property
    def is_routine(self) -> bool:
        return self.routine or self.kind in ("pull-request", "comment")

    @property
    def risky(self) -> bool:
        return not self.harmless and self.kind not in EVERYDAY
