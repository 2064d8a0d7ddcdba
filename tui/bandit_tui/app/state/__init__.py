"""What the screens share, and the workers that keep it up to date."""
