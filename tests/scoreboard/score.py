"""What each rule and each exception is worth on labelled sessions.

Every stop and call is decided as usual. It is then decided again, from the same state, once for each rule that found
something and each exception that applied, with that one turned off. So a whole file is played only once.
"""

import pickle
from collections import Counter, defaultdict
from typing import NamedTuple

from attrs import evolve

from jev_server.engine.step import step
from jev_server.model import wire
from jev_server.model.facts.base import fold
from jev_server.model.facts.decisions import Excused
from jev_server.model.session import Session
from jev_server.model.settings import Settings
from jev_server.model.world import World

KINDS = {"steer": "right", "ask": "right", "either": "arguable", "allow": "needless"}


class Decision(NamedTuple):
    rule: str | None
    """The one that interrupted."""
    text: str
    found: list
    """The ids of all the rules that found something."""
    excused: list


class Scoreboard:
    def __init__(self):
        self.labels = Counter()
        self.acted = defaultdict(Counter)
        self.found = defaultdict(Counter)
        self.without = defaultdict(Counter)
        """For a rule or an exception: the interruptions that come (+1) or go (-1) when it is off."""
        self.sources = defaultdict(set)
        self.cases = []

    def play(self, recording):
        session, log = Session(recording.id), []
        for at, event, label in recording.events:
            if not session.clock and not isinstance(event, wire.TurnStarted):
                continue
            # A call seldom needs a second look, so its state is then rebuilt. A stop's is copied beforehand.
            saved = pickle.dumps(session) if label and isinstance(event, wire.StopReached) else None
            done = step(session, event, World())
            if label:
                self._score(recording, at, event, KINDS[label], _decision(done), saved, log)
            log += done.facts

    def _score(self, recording, at, event, kind, decision, saved, log):
        what = "calls" if isinstance(event, wire.PreExecute) else "cut stops" if recording.cut else "stops"
        self.labels[what, kind, bool(decision.rule)] += 1
        self.cases.append((recording.id, recording.cut, at, kind, decision))
        if decision.rule:
            self.acted[decision.rule][kind] += 1
        for name in decision.found + decision.excused:
            self.found[name][kind] += 1
            before = pickle.loads(saved) if saved else _folded(recording.id, log)
            other = _decision(step(before, event, evolve(World(), settings=Settings(muted=(name,)))))
            if change := bool(other.rule) - bool(decision.rule):
                self.without[name][kind] += change
                self.sources[name].add(recording.source)


def _folded(name, facts):
    session = Session(name)
    for fact in facts:
        fold(session, fact)
    return session


def _decision(done):
    reply = done.reply
    excused = [name for fact in done.facts if isinstance(fact, Excused) for name in fact.exceptions]
    if hasattr(reply, "decision"):
        rule = reply.rule if reply.decision != "allow" else None
        return Decision(rule, reply.reason or "", [rule] if rule else [], excused)
    found = list(dict.fromkeys(finding.rule for finding in reply.findings))
    text = reply.steer.text if reply.steer else reply.receipt or ""
    return Decision(found[0] if reply.steer else None, text, found, excused)
