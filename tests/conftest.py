import os

import pytest
from hypothesis import settings

from heedful.demo.classroom import open_classroom
from heedful.demo.show import BROWSERS

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test touches the real home folder."""
    home = tmp_path / "a home with é"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HEEDFUL_HOME", str(home / "heedful"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return home


@pytest.fixture
async def room():
    async with open_classroom() as classroom:
        yield classroom


@pytest.fixture(params=BROWSERS)
def browser_kind(request):
    if not BROWSERS[request.param].find():
        (pytest.fail if os.getenv("CI") else pytest.skip)(f"{request.param} is not installed")
    return BROWSERS[request.param]
