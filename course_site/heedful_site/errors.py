from heedful.errors import HeedfulError


class Refused(HeedfulError):
    """A request that the site turns down. Hosts act on the code, and people read the message."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status = status
