"""The server as a language server: it follows the sessions in the workspace folders, whichever process owns them.

Journals and files are polled by `stat`. Git runs only after one of them has moved.
"""

import asyncio
import logging
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import TextDocument

from jev_server.model.codec import to_json
from jev_server.model.paths import inside, relative, resolve
from jev_server.model.replies import Status, empty_status
from jev_server.model.wire import StatusRequested
from jev_server.server.diagnostics import Sketch, diagnose, sketch_of
from jev_server.store.catalog import Stored, stored_sessions
from jev_server.supervisor import Client, Supervisor
from jev_server.workspace.files import Workspace

log = logging.getLogger(__name__)

POLL_S = 0.3
REST_FACTOR = 3
"""After a look it rests this many times as long, so that a busy agent in a huge repository cannot keep git running."""
REST_AFTER_FAULT_S = 10
RECENT_S = 12 * 3600
MAX_SESSIONS = 8
MAX_POLLED_FILES = 200
MAX_KEPT_BYTES = 200_000

Stamp = tuple[int, int] | None

_tasks: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.


class Followed(NamedTuple):
    stamps: dict[str, Stamp]
    """The files whose change could change the status, as they were before it was asked for."""
    sketch: Sketch
    root: str
    seen: frozenset[str]
    """The files that it has seen change."""


def start(server: LanguageServer, supervisor: Supervisor, client: Client) -> None:
    _tasks.add(asyncio.ensure_future(Watcher(server, supervisor, client).run()))


class Watcher:
    def __init__(self, server: LanguageServer, supervisor: Supervisor, client: Client) -> None:
        self.server, self.supervisor, self.client = server, supervisor, client
        self.folders: dict[str, str] = {}
        """Each workspace folder's real path, and how the client spells it."""
        self.listed: set[str] = set()
        self.unlisted: dict[str, Stamp] | None = None
        self.nearby: list[Stored] = []
        self.followed: dict[str, Followed] = {}
        """The most recently active first."""
        self.published: dict[str, list[lsp.Diagnostic]] = {}
        self.buffers: dict[str, tuple[TextDocument, int | None]] = {}

    async def run(self) -> None:
        while True:
            began = time.monotonic()
            try:
                await self.look()
            except Exception:
                log.exception("watching failed")
                await asyncio.sleep(REST_AFTER_FAULT_S)
            else:
                await asyncio.sleep(max(POLL_S, (time.monotonic() - began) * REST_FACTOR))

    async def look(self) -> None:
        documents = self.server.workspace.text_documents.values()
        opened = {resolve("/", document.path): document for document in documents}
        before, now = self.followed, {}
        for stored in await self._recent():
            if followed := await self._follow(stored, opened):
                now[stored.id] = followed
        if list(now.items()) != list(before.items()):
            self._publish(await asyncio.to_thread(self._diagnose, list(now.values())))
            self.followed = now
            for status in _news(before, now):
                self.server.protocol.notify("session/changed", to_json(status))
        self._mend_reloaded(opened)

    async def _recent(self) -> list[Stored]:
        workspace = self.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        folders = {_real(path): resolve("/", path) for path in map(to_fs_path, uris) if path}
        # Listing opens every journal, so it waits for one that is new, or whose header has only now been written.
        journals = self.supervisor.state_dir / "sessions"
        unlisted = _stamps(
            f"{journals}/{name}" for name in _names(str(journals)) - self.listed if name.endswith(".jsonl")
        )
        if (unlisted and unlisted != self.unlisted) or folders != self.folders:
            everything = await asyncio.to_thread(stored_sessions, self.supervisor.state_dir)
            near = {cwd for cwd in {stored.cwd for stored in everything} if _overlaps(_real(cwd), folders)}
            self.nearby = [stored for stored in everything if stored.cwd in near]
            self.listed, self.folders = {stored.path.name for stored in everything}, folders
        self.unlisted = unlisted
        oldest = (time.time() - RECENT_S) * 1e9
        dated = [
            (stamp[0], stored) for stored in self.nearby if (stamp := _stamp(str(stored.path))) and stamp[0] > oldest
        ]
        return [stored for _, stored in sorted(dated, reverse=True)[:MAX_SESSIONS]]

    async def _follow(self, stored: Stored, opened: Iterable[str]) -> Followed | None:
        known = self.followed.get(stored.id)
        stamps = _stamps((str(stored.path), *(known.stamps if known else ())))
        if known and stamps == known.stamps and all(path in stamps for path in opened):
            return known
        session = self.supervisor.session(stored.id)
        if not session:
            return None
        wanted = {*list(session.files)[-MAX_POLLED_FILES:], *opened}
        # The index moves with a checkout, a pull or a stash.
        stamps = _stamps((f"{session.root}/.git/index", *wanted)) | {str(stored.path): stamps[str(stored.path)]}
        status = await self.supervisor.handle(StatusRequested(stored.id), self.client)
        if not isinstance(status, Status):
            return None
        stamps = _stamps(status.unproven[:MAX_POLLED_FILES]) | stamps
        sketch = sketch_of(session, status, self.supervisor.places, known.sketch if known else None)
        if sketch.proven_at and not status.unproven:
            unread = {
                path: stamp for path, stamp in stamps.items() if path in wanted and path not in sketch.proven_texts
            }
            texts = await asyncio.to_thread(_read_unmoved, unread)
            sketch = sketch._replace(proven_texts={**sketch.proven_texts, **texts})
        return Followed(stamps, sketch, session.root, frozenset(session.files))

    def _diagnose(self, sessions: list[Followed]) -> dict[str, list[lsp.Diagnostic]]:
        """The latest session to see a file change speaks for it, and a later proof settles what earlier ones left."""
        found: dict[str, list[lsp.Diagnostic]] = {}
        spoken: set[str] = set()
        proven: list[str] = []
        for followed in sessions:
            status = followed.sketch.status
            unproven = [path for path in status.unproven if not any(inside(path, root) for root in proven)]
            shown = {
                path: self._as_client_spells(path) for path in (*(test.path for test in status.weakened), *unproven)
            }
            own = [path for path, spelled in shown.items() if spelled and path not in spoken]
            found |= {shown[path]: marks for path, marks in diagnose(followed.sketch, own).items() if marks}
            spoken.update(followed.seen, shown)
            if status.state == "proven":
                proven.append(followed.root)
        return found

    def _as_client_spells(self, path: str) -> str:
        """Empty outside the workspace folders."""
        real = _real(path)
        spellings = (
            resolve(spelled, relative(real, folder)) for folder, spelled in self.folders.items() if inside(real, folder)
        )
        return next(spellings, "")

    def _publish(self, wanted: dict[str, list[lsp.Diagnostic]]) -> None:
        before, self.published = self.published, wanted
        for path in before | wanted:
            if before.get(path) != wanted.get(path):
                self._send(path)

    def _mend_reloaded(self, opened: dict[str, TextDocument]) -> None:
        """Diagnostics often arrive before the editor has reloaded the file, and the reload then moves or drops them."""
        before, self.buffers = self.buffers, {path: (document, document.version) for path, document in opened.items()}
        for path in opened.keys() & self.published.keys():
            if before.get(path) != self.buffers[path]:
                on_disk = Workspace(path).read(path) or ""
                if opened[path].source.splitlines() == on_disk.splitlines():
                    self._send(path)

    def _send(self, path: str) -> None:
        params = lsp.PublishDiagnosticsParams(from_fs_path(path) or path, self.published.get(path, []))
        self.server.text_document_publish_diagnostics(params)


def _news(before: dict[str, Followed], now: dict[str, Followed]) -> Iterator[Status]:
    """The most recently active session always comes last, so a status bar only has to keep the latest."""
    old, new = ([followed.sketch.status for followed in each.values()] for each in (before, now))
    # Else an editor would go on showing "proven" for a session that nobody checks any more.
    changed = [_unfollowed(status) for status in old if status.session_id not in now]
    changed += [status for status in reversed(new[1:]) if status not in old]
    yield from changed
    if changed or new[:1] != old[:1]:
        yield from new[:1]


def _unfollowed(status: Status) -> Status:
    return empty_status(status.session_id, status.cwd, "This session is no longer followed.")


def _read_unmoved(stamps: dict[str, Stamp]) -> dict[str, str]:
    """A file that has been written since its stamp may no longer be what the status speaks of."""
    texts = {path: Workspace(path).read(path) for path, stamp in stamps.items() if stamp and stamp[1] <= MAX_KEPT_BYTES}
    return {path: text for path, text in texts.items() if text is not None and _stamp(path) == stamps[path]}


def _overlaps(cwd: str, folders: Iterable[str]) -> bool:
    return any(inside(cwd, folder) or inside(folder, cwd) for folder in folders)


def _real(path: str) -> str:
    return Workspace(path).real(path)


def _names(folder: str) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))
    return set()


def _stamps(paths: Iterable[str]) -> dict[str, Stamp]:
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> Stamp:
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return found.st_mtime_ns, found.st_size
    return None
