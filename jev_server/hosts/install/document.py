"""JSON settings, edited as text, so that comments, order, spacing, numbers and line ends stay as the user has them."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from jev_server.model.codec import InvalidInput
from jev_server.model.text import Pattern

# An open string or comment runs to the end, so that no text is scanned twice.
STRING_OR_COMMENT = Pattern(r'"(?:[^"\\]|\\.)*+"?|(\ufeff|//[^\r\n]*|/\*.*?(?:\*/|(\Z)))', re.DOTALL)
BETWEEN = re.compile(r"[\s,:]*")
INDENT = Pattern(r'\n([ \t]+)"')

Keys = Sequence[str | int]


class Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class Document:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self._load(text)

    def append(self, keys: Keys, value: Any, key: str | None = None) -> None:
        """Adds an item to the array at `keys`, or with `key` a member to the object."""
        container = self._find(keys)
        siblings = self._members(container.value_start)
        newline = "\r\n" if "\r\n" in self.text else "\n"
        step = match[1] if (match := INDENT.search(self.plain)) else "  "
        entry = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step, ensure_ascii=False)
        entry = f"\n{entry}".replace("\n", newline + step * (len(keys) + 1))
        # It goes after any comment that follows the last member, and the comma before.
        at = len(self.text[: container.end - 1].rstrip())
        if siblings:
            self._load(f"{self.text[: siblings[-1].end]},{self.text[siblings[-1].end : at]}{entry}{self.text[at:]}")
        else:
            closing = "" if "\n" in self.text[at : container.end] else newline + step * len(keys)
            self._load(self.text[:at] + entry + closing + self.text[at:])

    def replace(self, keys: Keys, value: Any) -> None:
        member = self._find(keys)
        self._load(self.text[: member.value_start] + json.dumps(value, ensure_ascii=False) + self.text[member.end :])

    def remove(self, keys: Keys) -> None:
        container, member = self._find(keys[:-1]), self._find(keys)
        before, after = self.text[: member.start], self.text[member.end :]
        below_comment = len(before.rstrip()) > len(self.plain[: member.start].rstrip())
        if self.plain[member.end :].lstrip().startswith(","):
            comma = self.plain.index(",", member.end)
            after = self.text[member.end : comma] + self.text[comma + 1 :]
        elif len(self._members(container.value_start)) > 1:
            comma = self.plain.rindex(",", 0, member.start)
            before = before[:comma] + before[comma + 1 :]
            below_comment = bool(before[len(self.plain[:comma].rstrip()) :].strip())
        elif not (before[container.value_start + 1 :] + self.text[member.end : container.end - 1]).strip():
            before, after = before.rstrip(), after.lstrip()
        # The space before it goes too, unless a comment above would then swallow what follows.
        self._load((before if below_comment and not after.startswith(("\r", "\n")) else before.rstrip()) + after)

    def _load(self, text: str) -> None:
        self.text = text
        self.plain = STRING_OR_COMMENT.sub(_blanked, text)
        """The text with spaces for its comments, so that positions agree."""
        try:
            self.value = json.loads(self.plain)
        except json.JSONDecodeError as error:
            trailing = self.plain[: error.pos].rstrip().endswith(",") and self.plain[error.pos :][:1] in ("]", "}")
            cause = "a comma before a closing bracket" if trailing else error.msg
            raise InvalidInput(f"{self.name}, line {error.lineno}, column {error.colno}: not JSON ({cause})") from None
        except (RecursionError, ValueError) as error:
            raise InvalidInput(f"{self.name}: not JSON that can be read ({error})") from None

    def _find(self, keys: Keys) -> Member:
        start = len(self.plain) - len(self.plain.lstrip())
        member = Member("", start, start, len(self.plain.rstrip()))
        for key in keys:
            # Of two members with one name, the last counts.
            member = {each.key: each for each in self._members(member.value_start)}[key]
        return member

    def _members(self, opening: int) -> list[Member]:
        members: list[Member] = []
        decode = json.JSONDecoder().raw_decode
        end = opening + 1
        while self.plain[start := self._skip(end)] not in "]}":
            key, end = decode(self.plain, start) if self.plain[opening] == "{" else (len(members), start)
            value_start = self._skip(end)
            _, end = decode(self.plain, value_start)
            members.append(Member(key, start, value_start, end))
        return members

    def _skip(self, position: int) -> int:
        match = BETWEEN.match(self.plain, position)
        return match.end() if match else position


def _blanked(match: re.Match[str]) -> str:
    closed_comment = match[1] and match[2] is None
    return re.sub(r"[^\n]", " ", match[0]) if closed_comment else match[0]
