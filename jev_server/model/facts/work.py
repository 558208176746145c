"""Facts about what was done: calls, and changes to files."""

from attrs import Factory, evolve, frozen

from jev_server.model.calls import Action, OpenCall
from jev_server.model.facts.base import Fact, push, put
from jev_server.model.files import FileState, Listing, Script, Tree, TreeKind, Trees, Unkept, Version
from jev_server.model.session import Session
from jev_server.model.words import Grant

VERSIONS_KEPT = 24
TREES_KEPT = 64
LOOP_WINDOW = 16


@frozen
class CallOpened(Fact):
    call: str
    state: OpenCall

    @property
    def quotes(self) -> bool:
        return bool(self.state.new_paths or self.state.asked or self.state.found)

    def apply(self, session: Session) -> None:
        session.open_calls[self.call] = self.state
        session.ended.pop(self.call, None)
        if len(session.open_calls) > 64:
            idle = (key for key, call in session.open_calls.items() if not call.running)
            del session.open_calls[next(idle, next(iter(session.open_calls)))]


@frozen
class Called(Fact):
    """A tool call ended, or went to the background."""

    call: str
    what: str
    signature: str | None = None
    """A digest of the call with its result. None while it runs."""
    granted: tuple[Grant, ...] = ()
    reminded: str | None = None
    opaque: bool = False
    acts: bool = False
    """It may have had an effect that is neither a change to a file nor a run."""

    def apply(self, session: Session) -> None:
        request = session.request
        request.calls += 1
        session.unseen_work |= self.opaque
        request.unseen_work |= self.opaque
        request.grants += [grant for grant in self.granted if grant not in request.grants]
        if self.granted:
            session.offers = ()
        if self.reminded:
            push(request.reminded, self.reminded, 50)
        for steer in session.steers:
            steer.state = "delivered"
        if self.signature is None:
            return
        session.open_calls.pop(self.call, None)
        put(session.ended, self.call, self.signature, 100)
        if self.acts:
            push(request.did, self.what, 20)
        push(session.recent, self.signature, LOOP_WINDOW)
        if (goal := session.active_goal) and goal.rounds:
            this = goal.rounds[-1]
            novel = self.signature not in goal.seen
            this.novel |= novel
            put(goal.seen, self.signature, True, 2000)
            line = self.what if novel else f"{self.what} (as before, with the same result)"
            if line not in this.did:
                push(this.did, line, 60)


@frozen
class Entered(Fact):
    """The session has come to a work tree, or has seen it go."""

    root: str
    kind: TreeKind
    gone: bool = False

    def apply(self, session: Session) -> None:
        trees = dict(session.trees.by_root)
        old = trees.pop(self.root, None)
        # Without its repository every committed file would look new, so such a tree is scanned as for the first time.
        goes_on = old and not old.gone and (self.kind != "folder" or old.kind == "folder")
        if self.gone:  # Its commits may live on in a branch, and a report goes by them.
            trees[self.root] = Tree(self.kind, old.heads if old else (), gone=True)
        elif not old or not goes_on:
            trees[self.root] = Tree(self.kind)
        else:
            trees[self.root] = evolve(old, kind=self.kind)
        if len(trees) > TREES_KEPT:
            del trees[next(root for root in trees if root != session.root)]
        if old and old.gone:  # A new tree in an old place has none of the old one's changes.
            for path in [path for path in session.files if path.startswith(self.root + "/")]:
                session.files[path] = FileState()
        session.trees = Trees(trees)


@frozen
class Scanned(Fact):
    mark: str
    """The commit that HEAD names."""
    committed: tuple[str, ...] = ()
    """Files that no longer hold anyone's uncommitted work."""
    root: str | None = None
    uncommitted: dict[str, Unkept] = Factory(dict)
    """Those of the agent's files whose state is new."""
    listing: Listing | None = None
    blind: bool = False

    def apply(self, session: Session) -> None:
        session.scanned = session.clock
        # The journal may have masked a name that looks like a key, in one fact and not in another.
        for path in session.files.keys() & self.committed:
            session.files[path] = evolve(session.files[path], foreign=False, uncommitted=None)
        for path in session.files.keys() & self.uncommitted.keys():
            session.files[path] = evolve(session.files[path], uncommitted=self.uncommitted[path])
        if self.root and (tree := session.trees.by_root.get(self.root)):
            heads = tree.heads
            if not self.blind and (not heads or self.mark != tree.head):
                heads = _with_version(heads, Version(session.clock if heads else 0, self.mark))
            tree = evolve(tree, heads=heads, listing=self.listing or tree.listing, blind=self.blind)
            session.trees = Trees(session.trees.by_root | {self.root: tree})


@frozen
class Touched(Fact):
    """The agent read or wrote a file. What a write did to the content is a fact of its own."""

    path: str
    wrote: bool = True
    made: bool = False
    generated: bool = False
    script: Script | None = None
    foreign: bool = False
    """It is someone else's file under a new name."""
    partial: bool = False
    """Only some of its lines were read."""
    is_source: bool = False
    upgraded: bool = False
    found: str = ""
    left: str = ""

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        if not self.wrote:
            session.files[self.path] = evolve(state, read=not self.partial, partly_read=self.partial)
            return
        session.files[self.path] = evolve(
            state,
            touched=session.clock,
            made=state.made or self.made,
            generated=self.generated,
            foreign=state.foreign or self.foreign,
            script=self.script,
            is_source=state.is_source or self.is_source,
            upgraded=self.upgraded,
            found=state.found if state.touched > session.scanned else self.found,
            left=self.left,
        )


@frozen
class Disturbed(Fact):
    """Someone else has changed a file between two of the agent's edits."""

    path: str

    def apply(self, session: Session) -> None:
        session.files[self.path] = evolve(session.files[self.path], foreign=True)


@frozen
class EditFailed(Fact):
    path: str

    def apply(self, session: Session) -> None:
        push(session.request.failed_edits, self.path, 20)


@frozen
class Changed(Fact):
    path: str
    after: str
    before: str | None = None
    """For a file's first change, or to add the digest of its code to the last version."""
    foreign: bool = False
    """The file now holds someone else's work."""
    standing: bool = False
    """It was like this when the session first looked."""
    at: int | None = None
    """The clock at which it happened, if a scan found it later."""
    is_source: bool = False
    by_agent: bool = False
    """The agent's own call did it, although `foreign`."""

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        by_other = self.foreign and not self.by_agent
        if self.standing:
            versions: tuple[Version, ...] = (Version(0, self.after, by_other),)
        else:
            *older, last = state.versions or (Version(0, ""),)
            clock = session.clock if self.at is None else max(self.at, last.clock)
            last = evolve(last, content=self.before or last.content)
            versions = _with_version((*older, last), Version(clock, self.after, by_other))
        foreign, is_source = state.foreign or self.foreign, state.is_source or self.is_source
        session.files[self.path] = evolve(state, versions=versions, foreign=foreign, is_source=is_source, left="")


def _with_version(versions: tuple[Version, ...], new: Version) -> tuple[Version, ...]:
    if len(versions) < VERSIONS_KEPT:
        return (*versions, new)
    # The empty content equals none, so whatever falls in the gap counts as changed.
    return (versions[0], Version(versions[1].clock, ""), *versions[3:], new)


@frozen
class Stashed(Fact):
    contents: dict[str, str] | None = None
    """None once the stash is applied again."""

    def apply(self, session: Session) -> None:
        session.stashed = dict(self.contents or {})
        session.stashed_at = 0 if self.contents is None else session.clock


@frozen
class Acted(Fact):
    action: Action

    def apply(self, session: Session) -> None:
        push(session.actions, self.action, 50)
