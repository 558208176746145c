"""What a rule is.

A rule looks at a scene (a stop, or a call that is about to run) and gives findings. Its exceptions are functions that
are asked about each finding in turn, and the first that says yes keeps it quiet. Both explain themselves in their
docstrings, which is what `jev-server rules` prints: the module's for the rule, and the function's for an exception.
"""

import inspect
from collections.abc import Callable, Container, Iterable
from typing import Generic, TypeVar

from attrs import Factory, define, frozen

Scene = TypeVar("Scene")
Found = TypeVar("Found")


@frozen
class Rule(Generic[Scene, Found]):
    id: str
    find: Callable[[Scene], Iterable[Found]]
    exceptions: tuple[Callable[[Scene, Found], object], ...] = ()

    @property
    def explanation(self) -> str:
        """A line on what it finds, then a paragraph on why it exists."""
        return inspect.getdoc(inspect.getmodule(self.find)) or ""

    def name_of(self, exception: Callable[[Scene, Found], object]) -> str:
        return f"{self.id}/{exception.__name__.replace('_', '-')}"


@define
class Trial:
    """Applies rules to one event, and notes which exceptions kept a finding quiet."""

    muted: Container[str] = ()
    excused: list[str] = Factory(list)

    def findings(self, rule: Rule[Scene, Found], scene: Scene) -> list[Found]:
        if rule.id in self.muted:
            return []
        return [found for found in rule.find(scene) if not self._excuses(rule, scene, found)]

    def _excuses(self, rule: Rule[Scene, Found], scene: Scene, found: Found) -> bool:
        for exception in rule.exceptions:
            name = rule.name_of(exception)
            if name not in self.muted and exception(scene, found):
                self.excused += [] if name in self.excused else [name]
                return True
        return False
