"""A user's table: `reader` turns it into observations, and `inference` says what those allow."""
