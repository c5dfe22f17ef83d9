"""The parts of `pipeline.evaluate` and `pipeline.mismatch`. Their defaults are here, so that `--help` is quick."""

PREVALENCE = 0.013  # the share of off-topic answers that Zha, Li and Lin found among paying users
EACH, SIMILARITY = 100, 0.5
