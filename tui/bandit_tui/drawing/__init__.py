"""Pictures made of text, for the app and the command line alike. Nothing here imports Textual."""
