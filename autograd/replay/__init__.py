"""Record a graph once, and run it at other points: one at a time, or over arrays."""
