"""What every other room uses: errors, limits, settings and text. It imports nothing else of ours."""
