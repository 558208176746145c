"""What the audits of all the transcripts add up to."""

from collections import Counter
from typing import Any

from attrs import Factory, define

from jev_server.cli.audit_jobs import Outcome
from jev_server.hosts.transcripts.audit import Question, Unsupported
from jev_server.hosts.transcripts.catalog import Catalog, Transcript
from jev_server.model.codec import to_json

Item = Unsupported | Question


@define
class Report:
    sessions: Counter[str] = Factory(Counter)
    """By host."""
    projects: Counter[str] = Factory(Counter)
    """The sessions of each."""
    stops: dict[str, Unsupported | None] = Factory(dict)
    calls: dict[str, Question | None] = Factory(dict)
    damaged_lines: int = 0
    unknown_lines: int = 0
    other_files: int = 0
    problems: list[str] = Factory(list)

    @property
    def unsupported(self) -> list[Unsupported]:
        return sorted(filter(None, self.stops.values()), key=in_time)

    @property
    def questions(self) -> list[Question]:
        return sorted(filter(None, self.calls.values()), key=in_time)


def as_json(report: Report) -> dict[str, Any]:
    return {
        "sessions": report.sessions.total(),
        "stops": len(report.stops),
        "calls": len(report.calls),
        "unsupported": [to_json(stop) for stop in report.unsupported],
        "questions": [to_json(question) for question in report.questions],
        "damagedLines": report.damaged_lines,
        "unknownLines": report.unknown_lines,
        "otherFiles": report.other_files,
        "problems": report.problems,
    }


def gather(catalog: Catalog, jobs: list[tuple[Transcript, Outcome]]) -> Report:
    report = Report(other_files=catalog.other_files, problems=list(catalog.problems))
    for transcript, audit in jobs:
        if isinstance(audit, str):
            report.problems.append(f"{transcript.path}: {audit}")
            continue
        report.sessions[transcript.reader.host] += 1
        report.projects[transcript.project] += 1
        report.stops.update(audit.stops)
        report.calls.update(audit.calls)
        report.damaged_lines += audit.damaged_lines
        report.unknown_lines += audit.unknown_lines
    return report


def in_time(item: Item) -> tuple[str, str, int]:
    return item.time, item.transcript, item.line
