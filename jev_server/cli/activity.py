"""What the supervisor has done lately, counted from the journals.

A steer is credited with what came between it and the next message of the user's. That shows that the agent acted on it,
and not that the steer was needed.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from attrs import define

from jev_server.model.text import counted
from jev_server.programs.file_kinds import file_kind
from jev_server.record.ownership import OWING
from jev_server.store.catalog import DAY_S, Stored
from jev_server.store.records import DAMAGE

DAYS = 7
STEER, OBJECTED, STOPPED = b'"action":"steer"', b'"fact":"Objected"', b'"fact":"Stopped"'


@define
class Activity:
    sessions: int = 0
    stops: int = 0
    steers: int = 0
    exposed: int = 0
    """The steers after which a run failed."""
    fixed: int = 0
    """The others after which the agent changed code."""
    questions: int = 0
    denials: int = 0

    def lines(self) -> Iterator[str]:
        steers = f"{counted(self.steers, 'steer')} at {counted(self.stops, 'stop')}"
        led = f": {self.exposed} led to a failing run, and {self.fixed} more to a fix" if self.steers else ""
        yield f"{steers} in {counted(self.sessions, 'session')}{led}"
        yield f"{counted(self.questions, 'question')} and {counted(self.denials, 'denial')} before a tool"


def recent_activity(stored: Iterable[Stored]) -> Activity:
    activity, since = Activity(), time.time() - DAYS * DAY_S
    for session in (each for each in stored if each.modified >= since):
        activity.sessions += 1
        with suppress(OSError, *DAMAGE):
            if STOPPED in (journal := session.path.read_bytes()) or OBJECTED in journal:
                _count(activity, journal.split(b"\n")[:-1], since)
    return activity


def _count(activity: Activity, lines: list[bytes], since: float) -> None:
    """Most lines are of no interest here, and are not parsed."""
    for number, line in enumerate(lines):
        if (STOPPED in line or OBJECTED in line) and (record := json.loads(line))["at"] >= since:
            decision = record.get("reply", {}).get("decision")
            activity.stops += STOPPED in line
            activity.questions += decision == "ask"
            activity.denials += decision == "deny"
            if STEER in line:
                after = list(_until_the_user(lines, number + 1))
                failed = any(fact["fact"] == "Ran" and fact["run"]["outcome"] == "failed" for fact in after)
                activity.steers += 1
                activity.exposed += failed
                activity.fixed += not failed and any(map(_changes_code, after))


def _until_the_user(lines: list[bytes], start: int) -> Iterator[dict[str, Any]]:
    """Or until the next steer, which gets the credit for what follows it."""
    for number in range(start, len(lines)):
        facts = json.loads(lines[number])["facts"]
        if STEER in lines[number] or any(fact["fact"] == "Told" for fact in facts):
            return
        yield from facts


def _changes_code(fact: dict[str, Any]) -> bool:
    return fact["fact"] == "Edited" and file_kind(fact["note"]["path"].rpartition("/")[2]) in OWING
