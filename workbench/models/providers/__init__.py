"""Models behind an API, which are asked through the official SDKs."""
