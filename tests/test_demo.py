import subprocess
import sys
from pathlib import Path


def test_the_demo_steers_a_stale_claim_and_lets_the_rerun_through():
    demo = Path(__file__).parent.parent / "examples" / "demo.py"
    shown = subprocess.run([sys.executable, demo], capture_output=True, text=True, check=True).stdout
    assert shown.index("STEER") < shown.index("price.py changed") < shown.index("ALLOW  verdict: complete")
    assert shown.index("receipt  ✓") < shown.index("✓ Proven")
