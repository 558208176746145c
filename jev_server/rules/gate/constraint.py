"""A call breaks what the user forbade.

An agent forgets "don't touch the tests" some thousands of tokens later, so the call is denied, with the user's words.
With a person there, a "not yet" is meant for a stage of the work, and people leave that stage in countless wordings.
Once they have spoken again it only asks, and one yes ends it. A constraint on all changes counts as one.
"""

from collections.abc import Iterator

from jev_server.contract.constraints import breaches
from jev_server.contract.grants import approval_once
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.words import Constraint
from jev_server.rules.gate.exceptions import approved
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    for constraint in scene.session.constraints:
        for act in () if constraint.pause else breaches(constraint, scene.command, scene.acts, scene.site):
            quote = clip(constraint.quote, 200)
            if _is_stale(constraint, scene.session):
                once = approval_once(constraint.act, constraint.quote)
                yield Concern(act, f', and earlier the user said: "{quote}"', grant=once)
            else:
                yield Concern(act, f', and the user said: "{quote}"', denies=True)


def _is_stale(constraint: Constraint, session: Session) -> bool:
    stops_all_work = constraint.act == "write" and not (constraint.targets or constraint.tests)
    said = session.constrained_at.get(constraint.quote, session.clock)
    moved_on = said < session.consent.heard and not any(constraint.quote in text for text in session.request.texts[-1:])
    return session.attended and (constraint.for_now or stops_all_work) and moved_on


RULE = GateRule("constraint", find, (approved,), any_command=lambda site: site.session.constraints)
