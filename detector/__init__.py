"""A prompt and a response in, a score out. Knows nothing of audio."""

import runtime  # noqa: F401  (sets the telemetry switches)
