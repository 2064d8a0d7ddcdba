"""Step 1: loading a file's cells, whatever its format."""
