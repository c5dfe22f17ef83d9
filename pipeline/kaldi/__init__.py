"""Reads and writes Kaldi's formats, with no Kaldi installed."""
