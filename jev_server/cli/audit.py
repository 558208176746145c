"""`jev-server audit`: finds unsupported "done"s in the transcripts that a user already has."""

import multiprocessing
import os
import signal
from argparse import ArgumentParser, Namespace
from concurrent.futures import Future, ProcessPoolExecutor, wait
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from attrs import evolve
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from jev_server.cli.audit_report import Report, as_json, show
from jev_server.cli.terminal import console, print_json
from jev_server.hosts.adapter import SIGNALS
from jev_server.hosts.transcripts.audit import Audit, audit_transcript
from jev_server.hosts.transcripts.catalog import Catalog, Transcript, find_transcripts, usual_folders
from jev_server.hosts.transcripts.projects import is_project
from jev_server.model.codec import InvalidInput
from jev_server.model.paths import inside
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings
from jev_server.model.text import Pattern, counted, listed
from jev_server.model.wire import JudgeOptions, Options
from jev_server.model.world import Places, World
from jev_server.store.projects import in_project
from jev_server.store.settings import load_settings

AGES = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
HOME = Pattern(r"(?:[A-Z]:)?/(?:home|Users)/[^/]+", 0)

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
    parser.add_argument("--since", metavar="WHEN", help="a date such as 2026-03-01, or an age such as 12h, 7d or 4w")
    parser.add_argument("--project", metavar="NAME", help="a project's name as the summary gives it, or its folder")
    parser.add_argument("--all", action="store_true", help="show every finding, and not only the worst")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = "Exit code: 0 if every stop is supported, 1 if one is not, 2 if something could not be read."


def run(arguments: Namespace) -> int:
    since = None if arguments.since is None else _moment(arguments.since)
    paths = arguments.paths or usual_folders()
    catalog = find_transcripts(paths if arguments.paths else filter(Path.is_dir, paths))
    if not catalog.transcripts:
        where = ", ".join(map(str, paths))
        raise InvalidInput("; ".join([f"found no Claude Code or Codex transcript in {where}", *catalog.problems]))
    chosen = _chosen(catalog.transcripts, arguments.project, since)
    report = _report(catalog, _audit_all(chosen, f"{since:%Y-%m-%dT%H:%M:%S}" if since else "") if chosen else [])
    if arguments.json:
        print_json(as_json(report))
    else:
        show(report, arguments.all)
    return 1 if report.unsupported else 2 if report.problems else 0


def _moment(text: str) -> datetime:
    try:
        if unit := AGES.get(text[-1:]):
            return datetime.now(UTC) - abs(float(text[:-1])) * unit
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(f"--since {clip(text, 40)!r} is neither a date like 2026-03-01 nor an age like 7d") from None


def _chosen(transcripts: list[Transcript], project: str | None, since: datetime | None) -> list[Transcript]:
    if project is not None:
        if not (wanted := {cwd for cwd in {each.cwd for each in transcripts} if is_project(project, cwd)}):
            names = listed(sorted({each.project for each in transcripts}), 20)
            raise InvalidInput(f"no session is of the project {clip(project, 100)!r}. There are: {names}")
        transcripts = [each for each in transcripts if each.cwd in wanted]
    return [each for each in transcripts if not since or each.path.stat().st_mtime >= since.timestamp()]


def _audit_all(transcripts: list[Transcript], since: str) -> list[tuple[Transcript, Future[Audit]]]:
    bytes_read, terminal = multiprocessing.Value("q", 0), console(stderr=True)
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal)
    settings = _live_settings()
    workers = min(len(transcripts), os.cpu_count() or 1)
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(bytes_read,)) as pool:
        # The largest go first, so that no core is left alone with one at the end.
        largest_first = sorted(transcripts, key=lambda transcript: -transcript.total_size)
        jobs = [(transcript, pool.submit(_audit, transcript, settings, since)) for transcript in largest_first]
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


def _live_settings() -> Settings:
    """The user's own, as a hook has them, but with no outside judge and with decisions acted on."""
    settings = load_settings(Options(signals=SIGNALS))
    return evolve(settings, judge=JudgeOptions(), policy="strict" if settings.policy == "strict" else "balanced")


def _audit(transcript: Transcript, settings: Settings, since: str) -> Audit:
    world = World(in_project(settings, transcript.cwd.replace("\0", "")), Places(_home_of(transcript.cwd)))
    return audit_transcript(transcript, world, since, _advance)


def _home_of(cwd: str) -> str:
    """A transcript may come from another machine."""
    own = Path.home().as_posix()
    return home[0] if not inside(cwd, own) and (home := HOME.match(cwd.replace("\\", "/"))) else own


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
        report.projects[transcript.project] += 1
        report.stops.update(audit.stops)
        report.calls.update(audit.calls)
        report.damaged_lines += audit.damaged_lines
        report.unknown_lines += audit.unknown_lines
    return report
