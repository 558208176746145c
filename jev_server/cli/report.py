"""`jev-server report`: what has run on the present branch as it is now, for a reviewer or a CI job."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from jev_server.model.codec import to_json
from jev_server.model.secrets import clip
from jev_server.model.text import listed
from jev_server.report.build import build_report
from jev_server.report.markdown import as_markdown
from jev_server.report.model import EXIT_CODES, Report
from jev_server.report.outline import DISCLAIMER, HEADLINES, scope, sections
from jev_server.store.places import state_dir
from jev_server.store.projects import in_project
from jev_server.store.settings import load_settings

MARK_STYLES = {"✓": "green", "✗": "red", "!": "yellow", "·": "dim"}
MOST_ROWS = 15
MOST_NAMES = 12


def configure(parser: ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print one JSON object, with nothing left out")
    parser.add_argument("--base", metavar="REF", help="what the branch is compared with (default: the default branch)")
    parser.add_argument(
        "--check", action="store_true", help="exit with 1 if it is failing, stale or unproven, and 2 with no record"
    )


def run(arguments: Namespace) -> int:
    here = Path.cwd()
    report = build_report(here, state_dir(), in_project(load_settings(), str(here)), arguments.base)
    if arguments.json:
        print(json.dumps(to_json(report), indent=2))
    elif arguments.markdown:
        sys.stdout.buffer.write(as_markdown(report).encode())
    else:
        _show(report)
    code = EXIT_CODES[report.state] if arguments.check else 0
    if code and (arguments.json or arguments.markdown):  # The output may be on its way to a file.
        print(f"jev-server: {HEADLINES[report.state][1]}. {report.reason}", file=sys.stderr)
    return code


def _show(report: Report) -> None:
    from rich.text import Text

    from jev_server.cli.terminal import console, labelled

    out, (mark, headline) = console(), HEADLINES[report.state]
    out.print(Text.assemble((f"{mark} {headline}", f"bold {MARK_STYLES[mark]}"), f"  {report.reason}"), soft_wrap=True)
    out.print(Text(f"{clip(report.branch or 'No branch', 100)}: {scope(report)}\n", "dim"), soft_wrap=True)
    lines = []
    for heading, rows in sections(report):
        for row in rows[:MOST_ROWS]:
            names = listed((clip(each, 120) for each in row.quoted), MOST_NAMES)
            lines.append((heading, Text.assemble((f"{row.mark} {row.label}", MARK_STYLES[row.mark]), f"  {names}")))
        if len(rows) > MOST_ROWS:
            lines.append((heading, Text(f"and {len(rows) - MOST_ROWS} more; --json has them all", "dim")))
    if lines:
        out.print(labelled(lines), "")
    ending = "`jev-server doctor` shows whether a host is wired." if report.state == "no-record" else DISCLAIMER
    out.print(Text(" ".join((*report.notes, ending)), "dim"), soft_wrap=True)
