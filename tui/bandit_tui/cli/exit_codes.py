"""Exit statuses, as a shell gives them for the signals of these names."""

INTERRUPTED = 130
PIPE_CLOSED = 141
