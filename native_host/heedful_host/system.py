"""This computer's clocks and cryptography, as `heedful.student.ports` wants them."""

import sys
import time

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey


class SystemClock:
    def wall(self) -> float:
        return time.time()

    def steady(self) -> float:
        # On Linux and macOS, `time.monotonic` stands still while the computer sleeps.
        if sys.platform == "win32":
            return time.monotonic()
        if sys.platform == "linux":
            return time.clock_gettime(time.CLOCK_BOOTTIME)
        return time.clock_gettime(time.CLOCK_MONOTONIC)


class Ed25519:
    def new_keys(self) -> tuple[bytes, bytes]:
        key = Ed25519PrivateKey.generate()
        return key.private_bytes_raw(), key.public_key().public_bytes_raw()

    def sign(self, private_key: bytes, message: bytes) -> bytes:
        return Ed25519PrivateKey.from_private_bytes(private_key).sign(message)

    def verifies(self, public_key: bytes, message: bytes, signature: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
        except (InvalidSignature, ValueError):
            return False
        return True


CLOCK = SystemClock()
SIGNER = Ed25519()
