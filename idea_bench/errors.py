"""The one exception that the command line shows without a traceback."""


class UserError(Exception):
    """A problem with the input or the settings. The message says what to change."""


def reason(error: Exception) -> str:
    """Why a job failed, in a line."""
    return str(error) if isinstance(error, UserError | OSError) else repr(error)
