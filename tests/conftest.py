import os
import shutil
import subprocess

import pytest
from hypothesis import settings

from heedful_demo.classroom import open_classroom
from heedful_demo.show import BROWSERS
from heedful_site.server import serving

from .helpers import require
from .hosts import Relay

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # the tests' own processes fill the cores
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser_kind" in item.fixturenames or "postgresql" in item.name:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test touches the real home folder or keyring."""
    home = tmp_path / "a home with é"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HEEDFUL_HOME", str(home / "heedful"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return home


@pytest.fixture
async def room():
    async with open_classroom() as classroom:
        yield classroom


@pytest.fixture
async def relayed(room):
    """The student has joined through a relay, which records each request and can fail."""
    relay = Relay(room.site)
    async with serving(relay.app) as relay.address:
        await room._replace(site=relay.address).enrol("Student")
        yield relay


@pytest.fixture(params=BROWSERS)
def browser_kind(request):
    require(BROWSERS[request.param].find(), f"{request.param}")
    return BROWSERS[request.param]


@pytest.fixture
def screen(monkeypatch):
    """A virtual screen with a window manager."""
    require(all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))), "xvfb, openbox and xdotool")
    server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24"], stdout=subprocess.PIPE)
    monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    manager = subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL)
    yield
    for process in (manager, server):
        process.terminate()
        process.communicate()
