"""Verdicts on hand-derived gradients, and the search for the slip behind a wrong one."""
