"""The models that can be asked, and the one policy for retrying them."""
