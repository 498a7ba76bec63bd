"""From verified failures to tested modes: clusters, rules and confirmation."""
