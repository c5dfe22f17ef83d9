"""Measures what recognition errors cost a detector."""
