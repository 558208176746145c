"""Decisions: the step function, the stop, the gate and goals."""
