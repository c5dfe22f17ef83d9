"""The one exception that callers need to catch."""


class OfftopicError(Exception):
    """A problem that the user can mend. The message names the cause and what to do."""
