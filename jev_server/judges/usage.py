"""An answer together with what it cost."""

from typing import Any

from attrs import frozen

from jev_server.model.judging import Answer


@frozen
class Usage:
    """As the provider reports it. None where it does not."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    dollars: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            _sum(self.input_tokens, other.input_tokens),
            _sum(self.output_tokens, other.output_tokens),
            _sum(self.dollars, other.dollars),
        )


@frozen
class Judgment:
    answer: Answer
    usage: Usage


def read_usage(reply: dict[str, Any], input_name: str, output_name: str) -> Usage:
    """A missing or odd figure spoils no verdict. `cost` is a gateway's addition."""
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    figures: list[Any] = [usage.get(name) for name in (input_name, output_name, "cost")]
    return Usage(*(figure if type(figure) in (int, float) and 0 <= figure < 1e12 else None for figure in figures))


def _sum(first: Any, second: Any) -> Any:
    return second if first is None else first + (second or 0)
