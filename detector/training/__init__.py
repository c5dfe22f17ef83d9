"""Makes detectors from on-topic answers."""
