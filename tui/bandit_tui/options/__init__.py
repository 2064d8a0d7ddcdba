"""Options to an experiment and back, for the command line and the app alike."""
