"""Where cases come from: data files, other tools' logs and families."""
