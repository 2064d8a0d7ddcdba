"""Step 3: settling the shape, which is where the arms, the rewards and the counts are."""
