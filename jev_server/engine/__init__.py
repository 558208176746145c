"""The step function: the order of rules, the steer quota, goals, and questions for a judge."""
