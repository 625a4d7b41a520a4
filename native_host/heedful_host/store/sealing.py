"""A template as it lies on disk: a 12-byte nonce, then its 128 little-endian floats under AES-256-GCM."""

import secrets

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from heedful.errors import HeedfulError
from heedful.identity.likeness import FaceEmbedding

NONCE_BYTES = 12


def new_key() -> bytes:
    return AESGCM.generate_key(256)


def _context(device: str) -> bytes:
    """Binds a template to its format and its course."""
    return f"heedful template 1 {device}".encode()


def seal(template: FaceEmbedding, key: bytes, device: str) -> bytes:
    nonce = secrets.token_bytes(NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, template.embedding.astype("<f4").tobytes(), _context(device))


def unseal(sealed: bytes, key: bytes, device: str) -> FaceEmbedding:
    try:
        numbers = AESGCM(key).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], _context(device))
    except (InvalidTag, ValueError, TypeError) as error:
        message = "Your face template, or its key, is damaged. Enrol again; all else goes on as before."
        raise HeedfulError(message, "template_damaged") from error
    return FaceEmbedding(np.frombuffer(numbers, "<f4"), masked=False)
