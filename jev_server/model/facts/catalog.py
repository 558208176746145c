"""Every kind of fact, by the name under which it is stored."""

from jev_server.model.facts import decisions, edits, gate, judging, runs, task, work
from jev_server.model.facts.base import Fact

FACTS: dict[str, type[Fact]] = {
    name: kind
    for module in (decisions, edits, gate, judging, runs, task, work)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and Fact in kind.__bases__
}
