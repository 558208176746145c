"""`pinned.py FOLDER HOST...` installs these hosts at the versions that the tests were written for."""

import json
import subprocess
import sys
from pathlib import Path

NPM = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.4"),
    "copilot": ("@github/copilot", "1.0.102"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode-ai", "1.19.5"),
    "pi": ("@mariozechner/pi-coding-agent", "0.73.1"),
    "qwen": ("@qwen-code/qwen-code", "0.24.4"),
    "claudeacp": ("@agentclientprotocol/claude-agent-acp", "0.49.0"),
    "cline": ("cline", "3.0.76"),
}
DSH_VERSION = "0.2.1rc2"
# OpenCode would download ripgrep, and Codex ships one.
NEEDS = {"gemini": ["node22"], "pi": ["node22"], "opencode": ["codex"]}
NEEDS["acp"] = ["node22", "gemini", "qwen", "claude", "claudeacp", "codex", "opencode", "cline", "copilot"]


def install(folder, name):
    if name in NPM:
        package, version = NPM[name]
        manifest = folder / name / "node_modules" / package / "package.json"
        if not manifest.exists() or json.loads(manifest.read_text())["version"] != version:
            quiet = ["--ignore-scripts", "--no-audit", "--no-fund"]
            run("npm", "install", "--prefix", folder / name, *quiet, f"{package}@{version}")
    elif name == "node22":
        if not (folder / "node22/bin/node").exists():
            run("micromamba", "create", "-y", "-q", "-p", folder / name, "-c", "conda-forge", "nodejs=22")
    elif name == "dsh":
        if not any(folder.glob(f"dshpy/lib/*/site-packages/deepseek_harness_sdk-{DSH_VERSION}.dist-info")):
            run(sys.executable, "-m", "venv", folder / "dshpy")
            run(folder / "dshpy/bin/pip", "install", "--quiet", "--pre", f"deepseek-harness-sdk=={DSH_VERSION}")
    elif name != "acp":
        sys.exit(f"There is no host {name!r}. Choose from: acp dsh {' '.join(NPM)}")


def run(*command):
    subprocess.run(command, check=True)


if __name__ == "__main__":
    for host in sys.argv[2:]:
        for needed in (*NEEDS.get(host, ()), host):
            install(Path(sys.argv[1]).resolve(), needed)
