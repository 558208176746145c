"""What every fact shares."""

from typing import TypeVar

from jev_server.model.session import Session

T = TypeVar("T")


class Fact:
    __slots__ = ()

    @property
    def quotes(self) -> bool:
        """It may hold someone's words or a file's name, and so a secret."""
        return True

    def apply(self, session: Session) -> None:
        """Some facts are only there for the timeline, and change nothing."""


def fold(session: Session, fact: Fact) -> None:
    session.clock += 1
    fact.apply(session)


def push(items: list[T], item: T, most: int) -> None:
    """Like `put`, it drops the oldest, so that a long session stays as small as a short one."""
    items.append(item)
    del items[:-most]


def put(items: dict[str, T], key: str, value: T, most: int) -> None:
    items[key] = value
    if len(items) > most:
        del items[next(iter(items))]
