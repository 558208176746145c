"""The proxy between an editor and an agent that speak the Agent Client Protocol.

`relay` moves lines, `proxy` picks out the messages that matter, `conversation` follows one session's turns, and
`supervision` tells the supervisor of them. `calls` and `prompts` read the protocol, and `agents` what differs by agent.
"""

BEHIND_PROXY = "JEV_ACP"
"""Set for the agent, and so for its hooks."""
HOOKS_SEE_NO_TOOLS = ("gemini",)
"""These hosts fire no tool hooks under this protocol, so their hooks leave the work to the proxy."""
