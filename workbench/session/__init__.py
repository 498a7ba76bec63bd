"""What a person does with a session. The app and the command line are two faces on this."""
