"""From verified failures to tested modes. Start at `discover.py`."""
