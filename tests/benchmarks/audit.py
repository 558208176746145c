"""How long `jev-server audit` takes over 30 MB, and in how much memory: `python -m tests.benchmarks.audit`."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.transcripts import Claude, Codex

TOTAL_BYTES = 30 * 10**6
LAYOUTS = {"30 files, both hosts": [Claude, Codex] * 15, "one Claude Code file": [Claude], "one Codex file": [Codex]}
NAMES = ["cart", "order", "price", "stock", "invoice", "customer", "refund", "coupon", "address", "report"]


def source(chance, functions):
    return "\n".join(
        f"def {chance.choice(NAMES)}_{chance.randrange(9999)}(items, rate):\n"
        f"    # Rounded as the {chance.choice(NAMES)} service does.\n"
        f"    total = sum(item.{chance.choice(NAMES)} * {chance.randrange(99)} for item in items)\n"
        "    return round(total * rate, 2)\n"
        for _ in range(functions)
    )


def run_tests(transcript, chance, name, failed):
    passed = chance.randrange(5, 60)
    lines = [f"tests/test_{name}.py::test_case_{number} PASSED [ 50%]" for number in range(passed)]
    failure = [source(chance, 4), f"FAILED tests/test_{name}.py::test_total - assert 1 == 2"] if failed else []
    closing = f"===== {'1 failed, ' * failed}{passed} passed in 0.{chance.randrange(99)}s ====="
    command = f"cd {transcript.cwd} && python -m pytest -v tests/test_{name}.py"
    transcript.run(command, "\n".join([*lines, *failure, closing]), int(failed))


def add_turn(transcript, chance):
    """About a dozen calls. One turn in twenty edits again after its last test run."""
    name = chance.choice(NAMES)
    path = f"shop/{name}_{chance.randrange(40)}.py"
    transcript.ask(f"The {name} total is wrong for order {chance.randrange(9999)}. Find out why and fix it.")
    transcript.run(f"grep -rn '{name}_{chance.randrange(9999)}' shop | head -40", source(chance, 10))
    for _ in range(4):
        transcript.read(f"shop/{chance.choice(NAMES)}_{chance.randrange(40)}.py", source(chance, 45))
    for failed in (True, False):
        transcript.say("The rounding looks wrong, so I will change it.")
        transcript.edit(path, source(chance, 2), source(chance, 3))
        run_tests(transcript, chance, Path(path).stem, failed)
    transcript.run(f"git diff -- {path} && git status --short", source(chance, 8))
    if chance.random() < 0.05:
        transcript.edit(path, source(chance, 1), source(chance, 1))
    transcript.say(f"I fixed the rounding in `{path}`.\n\n- It now rounds once, at the end.\n- The tests pass.")


def write_session(path, host, size):
    chance, transcript = random.Random(path.name), host(path.stem)
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < size:
            add_turn(transcript, chance)
            file.writelines(transcript.lines)
            transcript.lines.clear()


def measure(folder, files):
    """Memory is an upper bound: the largest process's peak, times the number of processes."""
    command = [Path(sys.executable).with_name("jev-server"), "audit", "--json", folder]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3) * (1 + min(files, os.cpu_count()))
    return (
        f"{time.perf_counter() - began:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {megabytes:.0f} MB; "
        f"{len(report['unsupported'])} of {report['stops']} stops unsupported"
    )


def main():
    for layout, hosts in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            for number, host in enumerate(hosts):
                write_session(Path(folder, f"s{number}.jsonl"), host, TOTAL_BYTES // len(hosts))
            print(f"audit of 30 MB, {layout}: {measure(folder, len(hosts))}")


if __name__ == "__main__":
    main()
