"""Reads an agent's final answer: what it claims, admits, asks and announces. The way in is `reader.py`."""
