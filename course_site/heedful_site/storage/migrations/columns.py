from typing import Any

from sqlalchemy import Column, ForeignKey, Text, text


def required(name: str, kind: Any, *, key: bool = False, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, primary_key=key, server_default=text(default) if default else None)


def belongs_to(name: str, *, key: bool = False, optional: bool = False) -> Column[str]:
    return Column(name, Text, ForeignKey(f"{name}s.id", ondelete="CASCADE"), nullable=optional, primary_key=key)
