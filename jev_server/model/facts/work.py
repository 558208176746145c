"""Facts about what was done: calls, and changes to files."""

from attrs import evolve, frozen

from jev_server.model.calls import Action, OpenCall
from jev_server.model.facts.base import Fact, push, put
from jev_server.model.files import FileState, Script, Version
from jev_server.model.session import Session
from jev_server.model.words import Grant

VERSIONS_KEPT = 24
LOOP_WINDOW = 16


@frozen
class CallOpened(Fact):
    call: str
    state: OpenCall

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
class Scanned(Fact):
    mark: str
    committed: tuple[str, ...] = ()
    """Files that no longer hold anyone's uncommitted work."""

    def apply(self, session: Session) -> None:
        session.mark, session.scanned = self.mark, session.clock
        for path in self.committed:
            session.files[path] = evolve(session.files[path], foreign=False)


@frozen
class Touched(Fact):
    """The agent read or wrote a file. What a write did to the content is a fact of its own."""

    path: str
    wrote: bool = True
    made: bool = False
    generated: bool = False
    script: Script | None = None
    foreign: bool = False
    """It is someone else's file under a new name, or someone else had changed it."""
    partial: bool = False
    """Only some of its lines were read."""
    is_source: bool = False
    left: str = ""

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        if not self.wrote:
            session.files[self.path] = evolve(state, read=not self.partial, partly_read=self.partial)
            return
        made, foreign = state.made or self.made, state.foreign or self.foreign
        session.files[self.path] = evolve(
            state,
            touched=session.clock,
            made=made,
            generated=self.generated,
            foreign=foreign,
            script=self.script,
            is_source=state.is_source or self.is_source,
            left=self.left,
        )


@frozen
class Changed(Fact):
    path: str
    after: str
    before: str | None = None
    """Only for a file's first change."""
    foreign: bool = False
    standing: bool = False
    """It was like this when the session first looked."""

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        if self.standing:
            versions: tuple[Version, ...] = (Version(0, self.after),)
        else:
            versions = (*(state.versions or (Version(0, self.before or ""),)), Version(session.clock, self.after))
        if len(versions) > VERSIONS_KEPT:
            # The empty content equals none, so whatever falls in the gap counts as changed.
            versions = (versions[0], Version(versions[1].clock, ""), *versions[3:])
        session.files[self.path] = evolve(state, versions=versions, foreign=state.foreign or self.foreign, left="")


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
