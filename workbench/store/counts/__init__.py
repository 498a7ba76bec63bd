"""What is counted from the cases whenever it is wanted, and never stored."""
