"""What policies work out from the reward model: divergences, bounds and posteriors."""
