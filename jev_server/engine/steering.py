"""Which finding, if any, sends the agent back.

All steers of one request share a quota, and the ledger of those given is in the session. So whatever the rules find,
every loop ends.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from attrs import Factory, define

from jev_server.model.replies import SIGNATURE, Finding
from jev_server.model.session import Reservation
from jev_server.model.text import digest, printable, shortened
from jev_server.rules.rule import Trial
from jev_server.rules.stop.scene import Stop, StopFinding, StopRule

MAX_STEER_CHARS = 600


class Raised(NamedTuple):
    """A finding, with the id of the rule that found it."""

    rule: str
    found: StopFinding[Any]

    @property
    def subject(self) -> str:
        return digest(self.found.key or self.rule)

    @property
    def sentence(self) -> str:
        """It may start with a file's name, which keeps its case."""
        message = printable(self.found.message)
        capital = message.partition(" ")[0] in ("the", "you", "your", "a", "no", "nothing")
        return (message[:1].upper() + message[1:] if capital else message) + "."

    @property
    def finding(self) -> Finding:
        return Finding(self.found.code, self.sentence, self.rule)

    @property
    def steer_text(self) -> str:
        remedy = shortened(printable(self.found.remedy), MAX_STEER_CHARS // 2)
        return f"{SIGNATURE} {shortened(self.sentence, MAX_STEER_CHARS - len(remedy) - len(SIGNATURE) - 2)} {remedy}"


@define
class Steering:
    """What the rules have found at one stop so far."""

    stop: Stop
    trial: Trial
    raised: list[Raised] = Factory(list)
    steer: Raised | None = None
    given_up: Raised | None = None
    """It deserved a steer, and none may be given."""
    assessment: str | None = None
    notice: str | None = None
    pause: bool = False

    @property
    def is_settled(self) -> bool:
        return bool(self.steer or self.given_up)

    def apply(self, rules: Iterable[StopRule]) -> list[Raised]:
        """The first finding of each rule and key that no exception keeps quiet."""
        first: dict[tuple[str, str], Raised] = {}
        for rule in rules:
            for found in self.trial.findings(rule, self.stop):
                known = first.setdefault((rule.id, found.key), Raised(rule.id, found))
                if self.would_steer(found) and not self.would_steer(known.found):
                    first[rule.id, found.key] = Raised(rule.id, found)
        return list(first.values())

    def would_steer(self, found: StopFinding[Any]) -> bool:
        return found.steers == "always" or (found.steers == "alone" and not self.stop.session.attended)

    def press(self, raised: list[Raised]) -> None:
        """Notes the findings, and steers on the first that deserves it and may still be steered on."""
        self.raised += raised
        deserving = [each for each in raised if self.would_steer(each.found)]
        if not deserving or self.is_settled:
            return
        session = self.stop.session
        worked = all(steer.calls < session.request.calls for steer in session.steers)
        # With no work since the last steer, one more on another ground would only be nagging.
        candidates = deserving if worked or not self._given(deserving[0]) else deserving[:1]
        self.steer = next(filter(self._may_steer, candidates), None)
        self.given_up = None if self.steer else deserving[0]

    def _given(self, raised: Raised) -> list[Reservation]:
        return [steer for steer in self.stop.session.steers if steer.subject == raised.subject]

    def _may_steer(self, raised: Raised) -> bool:
        session, given = self.stop.session, self._given(raised)
        if len(session.steers) >= self.stop.world.settings.max_supplement_rounds:
            return False
        return not given or (raised.found.repeat == "after-work" and given[-1].calls < session.request.calls)
