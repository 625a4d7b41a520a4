import shutil
import subprocess

import pytest
from hypothesis import settings

from heedful.demo.classroom import open_classroom
from heedful.demo.show import BROWSERS

from .helpers import require

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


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
