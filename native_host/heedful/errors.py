class HeedfulError(Exception):
    """A fault that the user can act on. Its message names the cause."""


def explain(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
