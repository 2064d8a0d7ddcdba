"""What observations allow to be true, and what follows from that."""
