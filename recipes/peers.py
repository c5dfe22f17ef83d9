"""What a capable user would do instead of using the detector."""

from collections.abc import Sequence

from detector.systems import SENTENCE_ENCODER
from runtime.arrays import Floats
from runtime.errors import from_extra
from runtime.hub import locate


def embed(texts: Sequence[str], device: str) -> dict[str, Floats]:
    """Each distinct text's unit vector, from sentence-transformers at its defaults."""
    with from_extra("recipes"):
        from sentence_transformers import SentenceTransformer
    distinct = list(dict.fromkeys(texts))
    model = SentenceTransformer(str(locate(SENTENCE_ENCODER).folder), device=device)
    return dict(zip(distinct, model.encode(distinct, normalize_embeddings=True), strict=True))
