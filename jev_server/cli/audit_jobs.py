"""Audits transcripts on all cores, one session to a process, with a progress bar where someone can see it."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jev_server.hosts.transcripts.audit import Audit, audit_transcript
from jev_server.hosts.transcripts.catalog import Transcript
from jev_server.model.paths import inside
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings
from jev_server.model.text import Pattern, counted
from jev_server.model.world import Places, World
from jev_server.store.projects import in_project

HOME = Pattern(r"(?:[A-Z]:)?/(?:home|Users)/[^/]+", 0)

Advance = Callable[[int], None]
"""It is told how many more bytes have been read."""
Outcome = Audit | str
"""A text says why the transcript could not be judged."""

# In a worker: the count of bytes read, which all the processes share.
_bytes_read: Any = None


def audit_all(transcripts: list[Transcript], settings: Settings, since: str) -> list[tuple[Transcript, Outcome]]:
    # The largest go first, so that no core is left alone with one at the end.
    ordered = sorted(transcripts, key=lambda transcript: -transcript.total_size)
    if (workers := min(len(ordered), os.cpu_count() or 1)) > 1:
        return list(zip(ordered, _in_workers(ordered, settings, since, workers), strict=True))
    with _progress(ordered) as advance:
        return [(each, _audit(each, settings, since, advance)) for each in ordered]


def _in_workers(transcripts: list[Transcript], settings: Settings, since: str, workers: int) -> list[Outcome]:
    from concurrent.futures import ProcessPoolExecutor, wait
    from multiprocessing import Value

    bytes_read, shown = Value("q", 0), 0
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(bytes_read,)) as pool:
        jobs = [pool.submit(_audit, each, settings, since, _count_shared) for each in transcripts]
        with _progress(transcripts) as advance:  # It has a thread, so the workers are forked before it.
            unfinished = set(jobs)
            while unfinished := wait(unfinished, timeout=0.1).not_done:
                count = bytes_read.get_obj().value
                advance(count - shown)
                shown = count
    return [_described(error) if (error := job.exception()) else job.result() for job in jobs]


def _start_worker(bytes_read: Any) -> None:
    global _bytes_read
    _bytes_read = bytes_read
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.


def _count_shared(size: int) -> None:
    with _bytes_read.get_lock():
        _bytes_read.value += size


@contextmanager
def _progress(transcripts: list[Transcript]) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda size: None
        return
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    from jev_server.cli.terminal import console

    columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console(stderr=True), transient=True) as progress:
        total = sum(transcript.total_size for transcript in transcripts)
        task = progress.add_task(f"Auditing {counted(len(transcripts), 'session')}", total=total)
        yield lambda size: progress.advance(task, size)


def _audit(transcript: Transcript, settings: Settings, since: str, advance: Advance) -> Outcome:
    """One transcript that cannot be judged does not cost the user the others."""
    try:
        own = in_project(settings, transcript.cwd.replace("\0", ""))
        world = World(own, Places(_home_of(transcript.cwd)), stores_facts=False)
        return audit_transcript(transcript, world, since, advance)
    except Exception as error:
        return _described(error)


def _described(error: BaseException) -> str:
    return clip(f"{type(error).__name__}: {error}", 200)


def _home_of(cwd: str) -> str:
    """A transcript may come from another machine."""
    own = Path.home().as_posix()
    return home[0] if not inside(cwd, own) and (home := HOME.match(cwd.replace("\\", "/"))) else own
