"""Measures a detector on labelled suites: the figures of docs/model-card.md."""
