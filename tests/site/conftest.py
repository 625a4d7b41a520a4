"""Every test of the site runs on SQLite and on PostgreSQL."""

import contextlib
import time

import pytest

from heedful_site.app import create_app
from heedful_site.server import serving
from heedful_site.storage.database import Database
from tools import postgres

from ..helpers import require
from .people import Site


@pytest.fixture(scope="session")
def postgres_server():
    require(postgres.programs(), "postgresql")
    with postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/site.sqlite3"
    return request.getfixturevalue("postgres_server").new_database()


@pytest.fixture
async def site(database_url):
    with contextlib.closing(Database(database_url)) as database:
        async with serving(app := create_app(database)) as url, contextlib.AsyncExitStack() as visitors:
            yield Site(url, app, database, visitors)


@pytest.fixture
def clock(monkeypatch):
    """Stops the site's time, and moves it on."""
    now = [float(int(time.time()))]
    monkeypatch.setattr(time, "time", lambda: sum(now))
    return now.append
