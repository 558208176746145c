"""What words say: the user's prompts and the agent's answers."""
