"""Trains and compares every system of the two papers: the tables and pictures of docs/systems.md."""
