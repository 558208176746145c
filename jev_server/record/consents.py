"""What a finished call means for later ones: what it shows to be accepted, and what was refused."""

from collections.abc import Sequence

from jev_server.model.calls import OpenCall
from jev_server.model.step import Step
from jev_server.model.wire import PostExecute
from jev_server.record.git_acts import remote_of
from jev_server.record.reading import Part, flattened


def note_call(step: Step, parts: Sequence[Part], event: PostExecute, opened: OpenCall | None) -> None:
    """It never starts git, so it may follow other facts of the step."""
    for part in flattened(parts) if not step.session.live and event.status == "ok" else ():
        if remote := remote_of(part.command):
            step.record(remote)
