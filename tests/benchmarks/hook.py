"""The command that `install` writes, before a tool call, against an empty `python -I -S`. Both go through a shell."""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jev_server.hosts.install.hooks import hook_command

RUNS = 100
GOAL = 1.3
CALLS = {"allowed": "pytest -q", "asked": "git push --force"}


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        project = Path(home, "project")
        subprocess.run(["git", "init", "-q", project], check=True)
        environment = {"PATH": "/usr/bin:/bin", "HOME": home, "JEV_IDLE_EXIT_S": "3"}

        def timed(command, **payload):
            data = json.dumps({"session_id": "s", "cwd": str(project), **payload}).encode()
            start = time.perf_counter()
            done = subprocess.run(command, shell=True, input=data, env=environment, capture_output=True, check=True)
            return (time.perf_counter() - start) * 1000, done.stdout

        timed(hook_command("claude"), hook_event_name="UserPromptSubmit", prompt="Fix the bug.")
        ratios = []
        for name, command in CALLS.items():
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
            hooks, empties = [], []
            for number in range(RUNS):
                took, answer = timed(hook_command("claude"), tool_use_id=f"{name}{number}", **call)
                assert (b'"ask"' in answer) == (name == "asked"), answer
                hooks.append(took)
                empties.append(timed(shlex.join([sys.executable, "-I", "-S", "-c", "pass"]))[0])
            for measure in (min, statistics.median):
                hook, empty = measure(hooks), measure(empties)
                print(f"hook, {name}, {measure.__name__}: {hook:.1f} / {empty:.1f} ms = {hook / empty:.2f}")
            ratios.append(statistics.median(hooks) / statistics.median(empties))
    return int(max(ratios) > GOAL)


if __name__ == "__main__":
    sys.exit(main())
