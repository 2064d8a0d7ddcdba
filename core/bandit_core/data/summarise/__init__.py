"""Step 4: summarising the rows, so that each visitor counts once and like is compared with like."""
