"""`jev-server audit`: finds unsupported "done"s in the transcripts that a user already has."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from attrs import evolve

from jev_server.cli.audit_jobs import audit_all
from jev_server.cli.audit_summary import as_json, gather
from jev_server.cli.terminal import print_json
from jev_server.hosts.transcripts.catalog import Transcript, find_transcripts, usual_folders
from jev_server.hosts.transcripts.projects import is_project
from jev_server.model.codec import InvalidInput
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings
from jev_server.model.text import listed
from jev_server.model.wire import HOOK_SIGNALS, JudgeOptions, Options, Policy
from jev_server.store.settings import load_settings

AGES = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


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
    report = gather(catalog, audit_all(chosen, _live_settings(), f"{since:%Y-%m-%dT%H:%M:%S}" if since else ""))
    if arguments.json:
        print_json(as_json(report))
    else:
        from jev_server.cli.audit_report import show  # It loads rich.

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


def _live_settings() -> Settings:
    """The user's own, as a hook has them, but with no outside judge, no receipts, and decisions acted on."""
    settings = load_settings(Options(signals=HOOK_SIGNALS))
    policy: Policy = "strict" if settings.policy == "strict" else "balanced"
    return evolve(settings, judge=JudgeOptions(), policy=policy, receipts="off")
