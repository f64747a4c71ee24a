"""Failures that users can act on. The message names the thing, the cause and the way out."""


class SeasiftError(Exception):
    """Shown as a message, without a traceback."""

    exit_status = 1


class UsageError(SeasiftError):
    """The call, or the data that it names, is wrong."""

    exit_status = 2


class RunError(SeasiftError):
    """The call was right but the work could not be finished."""
