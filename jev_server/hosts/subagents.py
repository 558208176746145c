"""Copilot CLI gives each subagent a session of its own. Its work belongs to the session in which the user speaks."""

from jev_server.hosts.native.translator import Json, text_at

MOST_SUBAGENTS = 1024


class Subagents:
    def __init__(self) -> None:
        self.roots: dict[str, str] = {}
        """A subagent's events name only its parent, which may be a subagent too."""

    def session_of(self, own: str, payload: Json) -> str:
        if own != payload.get("agent_id") or not (parent := text_at(payload, "parent_agent_id")):
            return own
        root = self.roots[own] = self.roots.get(parent) or self.roots.get(own) or parent
        if len(self.roots) > MOST_SUBAGENTS:
            del self.roots[next(iter(self.roots))]
        return root
