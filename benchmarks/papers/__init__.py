"""The experiments of the two papers, and the baselines that only they need."""
