"""The one exception that callers need to catch."""

from collections.abc import Iterator
from contextlib import contextmanager


class OfftopicError(Exception):
    """A problem that the user can mend. The message names the cause and what to do."""


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """For imports of what only this extra installs."""
    try:
        yield
    except ImportError as error:
        raise OfftopicError(
            f'this needs the {extra} extra ({error}). In a clone, run: pip install ".[{extra}]"'
        ) from error
