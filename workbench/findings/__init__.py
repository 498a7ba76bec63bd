"""Between the file and the algorithms: loads the evidence, has `modes` or `boxes` work on it, and saves the result."""
