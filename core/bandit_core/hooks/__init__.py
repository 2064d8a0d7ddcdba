"""What policies and worlds share: a class of small compiled hooks, and the state that those see."""
