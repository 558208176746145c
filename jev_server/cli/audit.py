"""`jev-server audit`: finds unsupported "done"s in the transcripts that a user already has."""

import multiprocessing
import os
import signal
from argparse import ArgumentParser, Namespace
from concurrent.futures import Future, ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from jev_server.cli.audit_report import Report, as_json, show
from jev_server.cli.terminal import console, counted, print_json
from jev_server.hosts.transcripts.audit import Audit, audit_transcript
from jev_server.hosts.transcripts.catalog import Catalog, Transcript, find_transcripts, usual_folders
from jev_server.model.codec import InvalidInput
from jev_server.model.secrets import clip
from jev_server.model.world import Places

# In a worker: the count of bytes read, which all the processes share.
_bytes_read: Any = None


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="transcripts or folders (default: Claude Code's and Codex's)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = "Exit code: 0 if every stop is supported, 1 if one is not, 2 if something could not be read."


def run(arguments: Namespace) -> int:
    paths = arguments.paths or usual_folders()
    catalog = find_transcripts(paths if arguments.paths else filter(Path.is_dir, paths))
    if not catalog.transcripts:
        where = ", ".join(map(str, paths))
        raise InvalidInput("; ".join([f"found no Claude Code or Codex transcript in {where}", *catalog.problems]))
    report = _report(catalog, _audit_all(catalog.transcripts))
    if arguments.json:
        print_json(as_json(report))
    else:
        show(report)
    return 1 if report.unsupported else 2 if report.problems else 0


def _audit_all(transcripts: list[Transcript]) -> list[tuple[Transcript, Future[Audit]]]:
    bytes_read, terminal = multiprocessing.Value("q", 0), console(stderr=True)
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal)
    workers = min(len(transcripts), os.cpu_count() or 1)
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(bytes_read,)) as pool:
        # The largest go first, so that no core is left alone with one at the end.
        largest_first = sorted(transcripts, key=lambda transcript: -transcript.total_size)
        jobs = [(transcript, pool.submit(_audit, transcript)) for transcript in largest_first]
        total = sum(transcript.total_size for transcript in transcripts)
        task = progress.add_task(f"Auditing {counted(len(transcripts), 'session')}", total=total)
        with progress:
            unfinished = {future for _, future in jobs}
            while unfinished := wait(unfinished, timeout=0.1).not_done:
                progress.update(task, completed=bytes_read.get_obj().value)
    return jobs


def _start_worker(bytes_read: Any) -> None:
    global _bytes_read
    _bytes_read = bytes_read
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.


def _audit(transcript: Transcript) -> Audit:
    return audit_transcript(transcript, Places(Path.home().as_posix()), _advance)


def _advance(size: int) -> None:
    with _bytes_read.get_lock():
        _bytes_read.value += size


def _report(catalog: Catalog, jobs: list[tuple[Transcript, Future[Audit]]]) -> Report:
    """One transcript that cannot be judged does not cost the user the others."""
    report = Report(other_files=catalog.other_files, problems=list(catalog.problems))
    for transcript, future in jobs:
        if error := future.exception():
            report.problems.append(f"{transcript.path}: {clip(f'{type(error).__name__}: {error}', 200)}")
            continue
        audit = future.result()
        report.sessions[transcript.reader.host] += 1
        report.stops.update(audit.stops)
        report.damaged_lines += audit.damaged_lines
        report.unknown_lines += audit.unknown_lines
    return report
