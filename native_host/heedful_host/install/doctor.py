"""`heedful doctor`: tries each link from the browser to the networks and the course sites, and names the fix."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from heedful.errors import HeedfulError
from heedful.student.courses import Course
from heedful.student.site_api import SiteApi, parse_join_link
from heedful_host import log
from heedful_host.network import Network, proxy_for
from heedful_host.protocol import messages
from heedful_host.protocol.client import running_host
from heedful_host.store import data_folder
from heedful_host.store.database import Store
from heedful_host.system import SIGNER

from . import registration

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
SITE_FIXES = {
    "unreachable": "Check your connection. If other sites work, tell your teacher that this one is down.",
    "certificate": "Check this computer's date. Otherwise ask your institution to install its certificate here.",
    "proxy": "Check the system's proxy settings, or HTTPS_PROXY.",
    "not_a_site": "If this network has a sign-in page, sign in. Otherwise check the link with your teacher.",
    "wrong_site": "Tell your teacher. If the course has moved, leave it and join again.",
}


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
    program = registration.host_program()
    echo = messages.Echo("doctor")
    try:
        async with running_host(program, data_folder()) as host, asyncio.timeout(HOST_SECONDS):
            host.send(echo)
            while (reply := await host.receive()) != echo:
                if isinstance(reply, messages.Error):
                    raise HeedfulError(reply.message)
    except OSError as error:
        raise HeedfulError(f"{program} did not answer ({error!r}). Install Heedful again.") from error
    return f"{program} starts and answers"


def check_store() -> str:
    with contextlib.closing(Store(data_folder())) as store:
        store.check()
        return str(store.file.path)


def joined_courses() -> list[Course]:
    with contextlib.suppress(HeedfulError), contextlib.closing(Store(data_folder())) as store:
        return store.snapshot().joined()
    return []  # the store's own check says why


def check_site(course: Course | str) -> str:
    """Of a course that has been joined, or behind a join link."""
    site, code = parse_join_link(course) if isinstance(course, str) else (course.site, course.code)

    async def ask() -> None:
        async with contextlib.aclosing(Network()) as network:
            api = SiteApi(network, SIGNER)
            await (api.preview(site, code) if isinstance(course, str) else api.status(course))

    try:
        asyncio.run(ask())
    except HeedfulError as error:
        raise HeedfulError(f"{error} {SITE_FIXES.get(error.code, '')}".strip()) from error
    return f"{site} answers{', through the proxy' if proxy_for(site) else ''}"


def confined_browsers() -> Iterator[str]:
    """Snap and Flatpak browsers cannot start a program outside their sandbox, unless a desktop portal does it."""
    for folder, names in CONFINED.items():
        for name in names:
            if (Path.home() / folder / name).is_dir():
                package = "Snap" if folder == "snap" else "Flatpak"
                yield f"{package} {name}: {PORTAL_FIX if 'firefox' in name else UNCONFINED_FIX}"


def run(link: str | None) -> int:
    checks: list[tuple[str, Callable[[], str]]] = [
        ("Models", check_models),
        ("Data", check_store),
        ("Host", lambda: asyncio.run(round_trip())),
        *((browser.name, partial(check_registration, browser)) for browser in registration.BROWSERS),
        *((f"Site of {course.name}", partial(check_site, course)) for course in joined_courses()),
    ]
    if link:
        checks.append(("Site of that link", partial(check_site, link)))
    failed = False
    for name, check in checks:
        try:
            print(f"ok    {name}: {check()}")
        except HeedfulError as error:
            print(f"FAIL  {name}: {error}")
            failed = True
    for note in confined_browsers():
        print(f"note  {note}")
    print(f"note  The host's log is {data_folder() / log.FILE_NAME}. It holds no pictures, scores or names.")
    return failed
