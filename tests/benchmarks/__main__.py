"""`make bench`: the benchmarks, one after another, as Markdown tables. Name some to run only those.

`session` installs a real host and `slow_patterns` takes minutes, so these two run only when named.
"""

import compileall
import os
import subprocess
import sys

# Users' installations have compiled modules and buffered output.
environment = {
    key: value for key, value in os.environ.items() if key not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
}
compileall.compile_dir("jev_server", quiet=1)
names = sys.argv[1:] or ("peers", "hook", "methods", "first_prompt", "acp", "audit")
sys.exit(
    max(
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], env=environment).returncode for name in names
    )
)
