"""Reading cases and deciding on them."""
