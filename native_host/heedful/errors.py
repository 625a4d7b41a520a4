class HeedfulError(Exception):
    """A fault that the user can act on. Its message names the cause, and its code is for programs."""

    code = "failed"

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class NoFaceError(HeedfulError, ValueError):
    code = "no_face"


class SiteError(HeedfulError):
    """A course site did not answer, or refused."""

    code = "unreachable"


class StoreError(HeedfulError):
    """What a student's computer keeps cannot be read or written."""


def explain(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
