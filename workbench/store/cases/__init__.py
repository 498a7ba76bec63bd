"""Cases with their replies, verdicts and labels, and the filters that pick among them."""
