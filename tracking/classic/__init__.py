"""The classic engine's own parts, none of which is a neural network."""
