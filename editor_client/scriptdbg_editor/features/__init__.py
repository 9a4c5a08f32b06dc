"""What the fronts share of each feature: all that is neither their input nor their display."""
