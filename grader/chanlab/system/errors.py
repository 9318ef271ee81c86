"""Problems that are not the solution's fault. None is ever a verdict or a score."""


class ChanlabError(Exception):
    """A usage or environment error. The message says what is wrong and what to do; exit 2."""


class Quit(ChanlabError):  # noqa: N818 (it is a request, not an error)
    """The user pressed Ctrl-\\. The message is the goroutine dump."""
