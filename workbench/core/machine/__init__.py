"""What belongs to this machine and not to a session: the user's folders, agreements and plugins."""
