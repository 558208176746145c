"""Every rule, in the order in which it is asked."""

from typing import Any

from jev_server.rules import gate
from jev_server.rules.rule import Rule
from jev_server.rules.stop import claims, obligations, unfinished, weakening
from jev_server.rules.stop.unfinished import open_todos

GROUPS: dict[str, tuple[Rule[Any, Any], ...]] = {
    "Before a tool": gate.RULES,
    "What the answer claims": claims.RULES,
    "What was done to the checks and the code": weakening.RULES,
    "What is still owed": obligations.RULES,
    "Unfinished work": (*unfinished.RULES, open_todos.RULE),
}
RULES = {rule.id: rule for rules in GROUPS.values() for rule in rules}
