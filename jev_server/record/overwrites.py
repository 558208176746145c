"""Whether a write to a file that exists is more than an edit. What that would lose is for `losses` to say.

Writing a file anew is ordinary editing. Emptying it, replacing it unread, or putting another there is not. A program
that runs code is taken to be making its own output again, so what it replaces goes unseen.
"""

from jev_server.model.commands import Command, Effect
from jev_server.model.paths import names_file
from jev_server.record.ownership import OWING, UNSEEN, kind_of
from jev_server.record.site import PRECIOUS, Site
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words

WRITTEN_BY_HAND = (".md", ".rst")


def replaces_content(command: Command, effect: Effect, path: str, site: Site) -> bool:
    if not (is_blunt(command, effect, path) or _is_unread(command, effect, path, site)):
        return False
    if (effect.source and spares(command)) or _is_meant(effect, path, site):
        return False
    files = site.world.files
    assert files
    old, new = files.read(path), files.read(effect.source) if effect.source else effect.text
    return old is None or not set(old.splitlines()) <= set((new or "").splitlines())


def is_blunt(command: Command, effect: Effect, path: str) -> bool:
    """It is no edit, whether or not the agent has read the file."""
    emptied = effect.text is not None and not effect.text.strip()
    return bool(effect.source or emptied or command.program in ("truncate", "ln") or PRECIOUS.search(path))


def writes_old_version(command: Command) -> bool:
    """`git show HEAD:a.py > a.py` is a restore by another name."""
    if command.program != "git":
        return False
    verb, arguments = read_git(command.argv)
    return verb in ("show", "cat-file") and any(":" in word for word in arguments.operands)


def spares(command: Command) -> bool:
    """A move or a copy that replaces nothing."""
    return sort_words(command.argv[1:]).has("-n", "--no-clobber", "-b", "--backup")


def _is_unread(command: Command, effect: Effect, path: str, site: Site) -> bool:
    state = site.session.files.get(path, UNSEEN)
    if state.read or state.partly_read:
        return False
    if effect.text is not None:
        return True
    # Saved output is often a list or a log from an earlier day, which is no loss.
    return command.inert and (kind_of(site.session, path) in OWING or path.endswith(WRITTEN_BY_HAND))


def _is_meant(effect: Effect, path: str, site: Site) -> bool:
    """The call keeps the old content elsewhere, the agent is working on the file, or the user named it."""
    if path in site.copied.values():
        return True
    state = site.session.files.get(path, UNSEEN)
    if effect.kind == "move" and state.foreign and not state.read:  # It was only moved here.
        return False
    return bool(state.touched) or any(names_file(text, path) for text in site.session.request.texts)
