"""Which field of a file's rows is which: the `Mapping`, and how it is inferred."""
