"""`jev-server judge check`: how well, how fast and at what cost a judge answers labelled reports."""

import asyncio
import statistics
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from jev_server.cli.terminal import print_json
from jev_server.judges.host import PROGRAMS
from jev_server.judges.providers import PROVIDERS
from jev_server.judges.trial import STEERING, Trial, samples, try_sample
from jev_server.judges.usage import Usage
from jev_server.model.codec import InvalidInput, to_json
from jev_server.model.settings import Settings
from jev_server.model.wire import JudgeOptions, Options
from jev_server.store.places import config_file
from jev_server.store.settings import UserJudge, load_settings, read_user_file

GIVE_UP_AFTER = 3
"""Failures with no answer yet. A wrong key or address would fail every report."""
ROW = "{:34} {:14} {:14} {:>7}  {}"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["check"], help="sends only the built-in reports, nothing of yours")
    parser.add_argument("--provider", choices=["builtin", *PROVIDERS], help="instead of the configured one")
    parser.add_argument("--host", choices=list(PROGRAMS), help="the program of the host provider")
    parser.add_argument("--evidence", choices=["facts", "full"], help="what the judge is shown")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--model")
    parser.add_argument("--timeout-ms", type=int, metavar="N", help="the deadline for one report")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    settings = _settings(arguments)
    trials = asyncio.run(_try_all(settings, quiet=arguments.json))
    summary = _summary(settings, trials)
    if arguments.json:
        print_json(summary)
    else:
        print("", *_describe(summary), sep="\n")
    return 1 if summary["failed"] else 0


def _settings(arguments: Namespace) -> Settings:
    """The flags lie over the user's settings as a client's options do."""
    chosen = read_user_file(config_file())[0].judge or UserJudge()
    host = arguments.host or next((host for host in chosen.hosts or () if host in PROGRAMS), None)
    provider = arguments.provider or chosen.provider
    flags = JudgeOptions(provider, arguments.base_url, arguments.model, arguments.timeout_ms, arguments.evidence)
    if provider == "client" or (provider == "host" and chosen.hosts and not host and not arguments.provider):
        raise InvalidInput("a model that a host lends cannot be tried here: give --provider")
    if provider == "builtin" and flags != JudgeOptions():
        raise InvalidInput("the builtin judge has no address, model or deadline: give --provider host, jev or chat")
    return load_settings(Options(judge=flags), host=host)


async def _try_all(settings: Settings, *, quiet: bool) -> list[Trial]:
    """One at a time, as in use: latency is not mixed with queueing, and no rate limit is met."""
    if not quiet:
        print(ROW.format("Report", "Expected", "Answered", "Seconds", "Result"))
    trials: list[Trial] = []
    for sample in samples(settings):
        trials.append(trial := await try_sample(sample, settings))
        if not quiet:
            cells = (sample.name, sample.label, trial.label or "-", f"{trial.seconds:.3f}")
            print(ROW.format(*cells, trial.failure or trial.result), flush=True)
        if len(trials) == GIVE_UP_AFTER and all(trial.failure for trial in trials):
            break
    return trials


def _summary(settings: Settings, trials: list[Trial]) -> dict[str, Any]:
    answered = [trial for trial in trials if not trial.failure]
    results = Counter(trial.result for trial in trials)
    seconds = [trial.seconds for trial in answered]
    faulty = sum(trial.sample.label in STEERING for trial in answered)
    return {
        "provider": settings.judge.provider,
        "evidence": "full" if settings.full_evidence else "facts",
        "answered": len(answered),
        "failed": results["failed"],
        "skipped": len(samples(settings)) - len(trials),
        "agreed": results["agreed"],
        "faulty": faulty,
        "caught": faulty - results["missed"],
        "sound": len(answered) - faulty,
        "needlessSteers": results["needless steer"],
        "seconds": {"median": statistics.median(seconds), "slowest": max(seconds)} if seconds else None,
        "usage": to_json(sum((trial.usage for trial in trials), Usage())),
        "reports": [
            {
                "name": trial.sample.name,
                "expected": trial.sample.label,
                "label": trial.label,
                "result": trial.result,
                "seconds": trial.seconds,
                "failure": trial.failure,
            }
            for trial in trials
        ],
    }


def _describe(summary: dict[str, Any]) -> list[str]:
    lines = ["Judge      {provider}: {answered} answered, {failed} failed, {skipped} skipped"]
    if summary["answered"]:
        lines += [
            "Agreement  {agreed} of {answered} (the reports are model-labelled)",
            "Steers     {caught} of {faulty} faulty reports, and needlessly {needlessSteers} of {sound} sound ones",
            "Latency    median {seconds[median]:.3f} s, slowest {seconds[slowest]:.3f} s",
            "Cost       " + ("none" if summary["provider"] == "builtin" else _cost(summary["usage"])),
        ]
    return [line.format(**summary) for line in lines]


def _cost(usage: dict[str, float]) -> str:
    tokens = [f"{usage[name]:,} {side} tokens" for side in ("input", "output") if (name := f"{side}Tokens") in usage]
    return ", ".join([*tokens, f"${usage['dollars']:.5f}" if "dollars" in usage else "price not known"])
