"""`heedful doctor`: tries each link from the browser to the networks, and names the fix."""

import asyncio
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from heedful.errors import HeedfulError
from heedful.reporting.store import data_folder

from . import messages, registration
from .client import running_host

HOST_SECONDS = 20
CONFINED = {
    "snap": ("firefox", "chromium", "brave"),
    ".var/app": (
        "org.mozilla.firefox",
        "com.google.Chrome",
        "org.chromium.Chromium",
        "com.microsoft.Edge",
        "com.brave.Browser",
    ),
}
UNCONFINED_FIX = "it cannot start Heedful. Install the browser from its maker's or your system's own package."
PORTAL_FIX = (
    "it needs the WebExtensions desktop portal. Set widget.use-xdg-desktop-portal.native-messaging to 1 in "
    "about:config, and allow Heedful when asked. Without that portal, install Mozilla's own Firefox package."
)


def check_models() -> str:
    import numpy as np

    from heedful.monitor import Monitor
    from heedful.vision.identity_network import IdentityNetwork

    Monitor().update(np.zeros((48, 64, 3), np.uint8), 0)
    IdentityNetwork()
    return "the networks load"


def check_registration(browser: registration.Browser) -> str:
    path = registration.manifest_path(browser)
    try:
        program = json.loads(path.read_bytes())["path"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise HeedfulError(f"{path} is missing or damaged. Run: heedful install") from error
    if Path(program) != registration.host_program():
        raise HeedfulError(f"it would start {program}, which is not this Heedful. Run: heedful install")
    return str(path)


async def round_trip() -> str:
    program, echo = registration.host_program(), messages.Echo("doctor")
    try:
        async with running_host(program, data_folder()) as host, asyncio.timeout(HOST_SECONDS):
            host.send(echo)
            while (reply := await host.receive()) != echo:
                if isinstance(reply, messages.Error):
                    raise HeedfulError(reply.message)
    except OSError as error:
        raise HeedfulError(f"{program} did not answer ({error!r}). Install Heedful again.") from error
    return f"{program} starts and answers"


def confined_browsers() -> Iterator[str]:
    """Snap and Flatpak browsers cannot start a program outside their sandbox, unless a desktop portal does it."""
    for folder, names in CONFINED.items():
        for name in names:
            if (Path.home() / folder / name).is_dir():
                package = "Snap" if folder == "snap" else "Flatpak"
                yield f"{package} {name}: {PORTAL_FIX if 'firefox' in name else UNCONFINED_FIX}"


def run() -> int:
    checks: dict[str, Callable[[], str]] = {"Models": check_models, "Host": lambda: asyncio.run(round_trip())}
    checks |= {browser.name: partial(check_registration, browser) for browser in registration.BROWSERS}
    failed = False
    for name, check in checks.items():
        try:
            print(f"ok    {name}: {check()}")
        except HeedfulError as error:
            print(f"FAIL  {name}: {error}")
            failed = True
    for note in confined_browsers():
        print(f"note  {note}")
    return failed
