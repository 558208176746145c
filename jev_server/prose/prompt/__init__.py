"""Reads what a user's message, or a file of standing instructions, forbids, grants and requires.

A message loses what was only pasted (`pasted`), and falls into sentences (`sentences`) and then clauses (`parts`,
`clauses`). Idioms and Chinese are put in plain English first (`rephrase`), so that one grammar serves both languages. A
clause has a mood, such as forbidding or requesting, and names acts (`acts`) on files (`paths`). `passage` weighs the
clauses against each other. The words themselves are in `languages/*/prompt.toml`.

What is not understood in full sets nothing. Pronouns are seldom resolved, and a rule for the product that is worded as
an order reads as an order.
"""

from jev_server.prose.prompt.instructions import read_instructions
from jev_server.prose.prompt.offers import offered
from jev_server.prose.prompt.pasted import own_text
from jev_server.prose.prompt.reader import read_words

__all__ = ["offered", "own_text", "read_instructions", "read_words"]
