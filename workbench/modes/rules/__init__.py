"""The search for rules in cases that cannot be drawn: tens of thousands of conditions, each with a cost, in bits."""
