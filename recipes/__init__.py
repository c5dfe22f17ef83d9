"""Experiments that produce the shipped model and the documented figures."""

import runtime  # noqa: F401  (sets the telemetry switches)
