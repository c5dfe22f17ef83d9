"""Whole sessions: cutting a long recording into answers, what only a session shows, and whom to review."""
