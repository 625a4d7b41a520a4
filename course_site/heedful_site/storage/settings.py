"""What the site's operator has decided."""

import secrets

import msgspec
from sqlalchemy import Connection

from .database import locking, sql, update


class Settings(msgspec.Struct, frozen=True):
    set_up: bool = False
    signals: tuple[str, ...] = ()  # none, until the operator has been asked
    retention_days: int = 180
    contact: str = ""
    record_store: str = ""  # the xAPI endpoint
    record_key: str = ""
    record_secret: str = ""
    metrics_token: str = ""
    lti_key: str = ""
    site_key: bytes = b""  # the Ed25519 seed by which hosts know this database from any other


def read(db: Connection) -> Settings:
    return msgspec.json.decode(sql(db, "SELECT json FROM settings").scalar_one(), type=Settings)


def change(db: Connection, /, **changes: object) -> Settings:
    sql(db, locking(db, "SELECT id FROM settings"))
    old = read(db)
    kept = {
        "metrics_token": old.metrics_token or secrets.token_urlsafe(24),
        "site_key": old.site_key or secrets.token_bytes(32),
    }
    if old.lti_key:
        kept["lti_key"] = old.lti_key
    new = msgspec.structs.replace(old, **changes | kept)
    update(db, "settings", "site", json=msgspec.json.encode(new))
    return new
