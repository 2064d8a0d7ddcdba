"""The Textual app. It knows nothing of the command line."""
