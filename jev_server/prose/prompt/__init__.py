"""Reads what a user's message forbids, grants and requires, in English or Chinese.

A message loses what was only pasted (`pasted`), falls into sentences (`sentences`) and then clauses (`clauses`).
Chinese is glossed word by word (`chinese`), so that one grammar serves both languages. A clause has a mood, such as
a ban or a request, and names acts (`acts`) on files (`scopes`). What is not understood in full sets nothing.
"""

from jev_server.prose.prompt.consent import offered
from jev_server.prose.prompt.pasted import own_text
from jev_server.prose.prompt.reader import read_words

__all__ = ["offered", "own_text", "read_words"]
