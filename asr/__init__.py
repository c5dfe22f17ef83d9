"""Audio in, `Transcript` out. Knows nothing of prompts."""

import runtime  # noqa: F401  (sets the telemetry switches)
