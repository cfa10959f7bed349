"""Pictures of a graph: what to show (`scene`, `folding`), how (`dot`), and the stepper."""
