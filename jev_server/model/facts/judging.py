"""Facts about outside judges."""

from attrs import frozen

from jev_server.model.facts.base import Fact
from jev_server.model.judging import JudgeCheck, Ruling


@frozen
class Judged(Fact):
    check: JudgeCheck
    ruling: Ruling
