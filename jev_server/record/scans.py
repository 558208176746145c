"""Records what a scan of a live workspace found. Events say whose change it was."""

from jev_server.model.facts.work import Changed, Scanned, Touched
from jev_server.model.paths import inside, lineage
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.world import ABSENT, Difference, Scan
from jev_server.record.ownership import UNSEEN
from jev_server.record.writes import Writer


def read_scan(step: Step) -> Scan | None:
    session, files = step.session, step.world.files
    if not files:
        return None
    known = {
        path: state.versions[-1].content
        for path, state in session.files.items()
        if state.versions and inside(path, session.root)
    }
    scan = files.scan(session.mark, known)
    if not scan and session.mark is not None:
        # These edits were waiting for a scan to say what they did. Without one, each counts as a change.
        for path, state in list(session.files.items()):
            if state.touched > max(session.scanned, state.versions[-1].clock if state.versions else 0):
                Writer(step, scanned=False).alter(path)
    return scan


def look(step: Step) -> bool:
    """Brings the record up to date with the workspace, between tools. False if it cannot be read."""
    scan = read_scan(step)
    if scan:
        for difference in scan.differences:
            record_difference(step, difference, is_agents(step.session, difference.path))
        close_scan(step, scan)
    return scan is not None


def is_agents(session: Session, path: str) -> bool:
    return session.files.get(path, UNSEEN).touched > session.scanned


def record_difference(step: Step, difference: Difference, by_agent: bool, generated: bool = False) -> None:
    session, path = step.session, difference.path
    state = session.files.get(path, UNSEEN)
    moved_here = (session.files.get(each, UNSEEN).foreign for each in lineage(path))
    new = difference.before == ABSENT and not state.versions and not (by_agent and any(moved_here))
    if by_agent and (not is_agents(session, path) or (new and not state.made)):
        step.record(Touched(path, made=new, generated=generated and (new or state.generated), script=state.script))
    before = None if state.versions else difference.before
    standing = session.mark is None and not by_agent and not state.versions
    step.record(Changed(path, difference.after, None if standing else before, not by_agent, standing))


def close_scan(step: Step, scan: Scan) -> None:
    session = step.session
    foreign = (path for path, state in session.files.items() if state.foreign and state.versions)
    committed = tuple(path for path in foreign if path not in scan.uncommitted)
    step.record(Scanned(scan.mark, committed))
