"""Screens answers to English speaking tests. `Screener` is the Python API, and each command is a module."""

from importlib import import_module
from typing import TYPE_CHECKING

from runtime.errors import OfftopicError

if TYPE_CHECKING:
    from detector.interface import Prompt
    from pipeline.screener import Screener
    from pipeline.verdicts import Status, Verdict

__all__ = ["OfftopicError", "Prompt", "Screener", "Status", "Verdict"]


def __getattr__(name: str) -> object:
    """Imports on first use, so that a command's `--help` is quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("pipeline.screener"), name)
