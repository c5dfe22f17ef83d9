"""The torch form of each system that has a network."""
