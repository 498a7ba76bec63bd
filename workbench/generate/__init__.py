"""New cases: moves that keep the answer, and the generator with its tools."""
