"""What the plots share. Figures are made without pyplot, so they need no display and keep no global state."""

import io
import warnings
from collections.abc import Sequence

from matplotlib.figure import Figure

from pipeline.evaluation.intervals import Estimate
from pipeline.evaluation.layout import shortened


def png(figure: Figure) -> bytes:
    out = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(out, format="png", dpi=110)
    return out.getvalue()


def literal(text: str) -> str:
    """A user's text as a label. Matplotlib would read what is between dollar signs as a formula."""
    return shortened("".join(c if c.isprintable() else " " for c in text)).replace("$", r"\$")


def band(estimates: Sequence[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """The values, and the low and high ends of their intervals, in percent."""
    return (
        [100 * e.value for e in estimates],
        [100 * (e.value if e.low is None else e.low) for e in estimates],
        [100 * (e.value if e.high is None else e.high) for e in estimates],
    )
