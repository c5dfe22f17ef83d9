"""Defaults that the command line shows, kept apart so that `--help` imports nothing heavy."""

VERSION = "0.1.0"
ASR = "nvidia/parakeet-ctc-0.6b"
FALSE_ALARM_RATE = 0.01
