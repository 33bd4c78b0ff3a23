"""The faults that driftbot explains to its user in place of a traceback."""


class DriftbotError(Exception):
    """The message says what went wrong, where, and what to do about it."""


class UsageError(DriftbotError):
    """The arguments, the variables or the config are wrong."""


class ReadError(DriftbotError):
    """Something could not be read. Never to be taken for an empty answer."""


class BadFile(ReadError):
    """A file was read whole, and what it holds cannot be used. Reading it again would not help."""


class NoAccess(ReadError):
    """There is no such repository, or the server wants a token for it, or another one."""


class NoSuchCommit(ReadError):
    """The server does not have the commit, or the branch or tag that should lead to it."""


class WriteError(DriftbotError):
    """Something could not be written."""
