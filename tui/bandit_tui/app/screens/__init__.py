"""One file for each screen, and what they have in common. `catalogue` lists them."""
