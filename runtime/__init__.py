"""What `asr` and `detector` both need to run a model: its files, a device, and the export cache.

Every other package imports this one first, so the switches below are set before any library reads them.
"""

import os

for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
    os.environ.setdefault(_switch, "1")
