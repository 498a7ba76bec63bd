"""The process that runs a session's jobs."""
