"""Each template's own key: in the system's keyring or, where there is none, in a file that only the user can read.

A keyring may stop to ask the user, so call these off the event loop.
"""

import contextlib
from pathlib import Path

import keyring
from keyring.errors import InitError, KeyringError, NoKeyringError

from heedful.errors import HeedfulError

SERVICE = "Heedful face template"
NO_KEYRING = (NoKeyringError, InitError)


def _file(folder: Path, name: str) -> Path:
    return folder / f"{name}.key"


def keep(folder: Path, name: str, key: bytes) -> None:
    try:
        with contextlib.suppress(*NO_KEYRING):
            keyring.set_password(SERVICE, name, key.hex())
            if keyring.get_password(SERVICE, name):  # one that is switched off takes anything, and keeps nothing
                return
    except KeyringError as error:
        raise HeedfulError(
            f"The keyring would not take a key ({error}). Unlock it, and enrol again.", "locked"
        ) from error
    _file(folder, name).touch(mode=0o600)
    _file(folder, name).write_bytes(key)


def fetch(folder: Path, name: str) -> bytes:
    with contextlib.suppress(FileNotFoundError):
        return _file(folder, name).read_bytes()
    try:
        with contextlib.suppress(*NO_KEYRING, ValueError):
            if kept := keyring.get_password(SERVICE, name):
                return bytes.fromhex(kept)
    except KeyringError as error:
        raise HeedfulError(
            f"The keyring would not give a key ({error}). Unlock it, or enrol again.", "locked"
        ) from error
    raise HeedfulError("The key to your face template is lost. Enrol again; all else goes on as before.", "key_lost")


def forget(folder: Path, name: str) -> None:
    try:
        _file(folder, name).unlink()
    except FileNotFoundError:
        with contextlib.suppress(KeyringError):  # without its template, a key that stays opens nothing
            keyring.delete_password(SERVICE, name)
