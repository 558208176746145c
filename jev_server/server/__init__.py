"""JSON-RPC: framing, the pygls server and what it tells editors."""
