"""One file a rule. `rule.py` says what a rule is."""
