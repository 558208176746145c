"""Plays a labelled file of sessions, and prints what each rule and exception catches, nags about, and changes."""

import argparse
from pathlib import Path

from jev_server.rules.catalog import RULES
from tests.scoreboard.score import Scoreboard
from tests.scoreboard.sessions import recordings

KINDS = ("right", "arguable", "needless")


def table(board):
    yield "Each cell is right/arguable/needless, by the labels."
    yield f"{'':44}{'applies':>14}{'interrupts':>14}{'with it off':>16}{'sources':>9}"
    for rule in RULES.values():
        for name in (rule.id, *map(rule.name_of, rule.exceptions)):
            found, acted = ("/".join(str(each[name][kind]) for kind in KINDS) for each in (board.found, board.acted))
            change = "/".join(f"{board.without[name][kind]:+}" for kind in KINDS) if board.sources[name] else "same"
            shown, acted = (name, acted) if name == rule.id else (f"  {name.partition('/')[2]}", "")
            yield f"{shown:44}{found:>14}{acted:>14}{change:>16}{len(board.sources[name]) or '':>9}"
    for what in sorted({what for what, _, _ in board.labels}):
        counts = ((kind, board.labels[what, kind, True], board.labels[what, kind, False]) for kind in KINDS)
        yield f"{what}: " + ", ".join(f"{acted} of {acted + quiet} {kind}" for kind, acted, quiet in counts)


def cases(board, name):
    """With no name, those that were decided against their label."""
    for session, cut, at, kind, decision in board.cases:
        wrong = kind == ("needless" if decision.rule else "right")
        if name in decision.found + decision.excused if name else wrong:
            yield f"{session}{' (cut)' * cut} event {at}, {kind}, {decision.rule or 'allowed'}: {decision.text}"


def main(words=None):
    parser = argparse.ArgumentParser(prog="make scoreboard", description=__doc__)
    parser.add_argument("sessions", type=Path, help="JSON lines, perhaps gzipped")
    parser.add_argument("--attended", action="store_true", help="play them with a person there")
    parser.add_argument("--cases", nargs="*", metavar="ID", help="list the cases of these, or else the mistakes")
    arguments = parser.parse_args(words)
    board = Scoreboard()
    for recording in recordings(arguments.sessions, arguments.attended):
        board.play(recording)
    print("\n".join(table(board)))
    for name in [] if arguments.cases is None else arguments.cases or [None]:
        print("\n".join([f"\n{name or 'Mistakes'}", *cases(board, name)]))


if __name__ == "__main__":
    main()
