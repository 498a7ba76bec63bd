"""Small probe sets, and the reliability profile measured on them."""
