"""Each host's own tool calls, results and prompts as wire events. Pure, so that hooks and transcripts share it."""
