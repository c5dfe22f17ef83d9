"""Measures the figures in docs/sessions.md and docs/review.md."""
