"""Telling browsers where the host is, for this user alone."""

import base64
import contextlib
import hashlib
import importlib.metadata
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from heedful.assets import asset_folder
from heedful.errors import HeedfulError
from heedful_host.store import data_folder

HOST_NAME = "org.heedful.host"


class Browser(NamedTuple):
    name: str
    linux: str  # under the configuration folder; Firefox's is under the home folder
    macos: str  # under Application Support
    windows: str  # under HKEY_CURRENT_USER\Software


FIREFOX = Browser("Firefox", ".mozilla", "Mozilla", "Mozilla")
CHROME = Browser("Chrome", "google-chrome", "Google/Chrome", r"Google\Chrome")
BROWSERS = (
    CHROME,
    Browser("Chromium", "chromium", "Chromium", "Chromium"),
    Browser("Edge", "microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
    # On macOS and Windows, Brave reads Chrome's in some versions; both are written.
    Browser("Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", r"BraveSoftware\Brave-Browser"),
    FIREFOX,
)


def host_program() -> Path:
    for file in importlib.metadata.files("heedful") or ():
        if file.name in ("heedful-host", "heedful-host.exe"):
            return Path(str(file.locate())).resolve()
    raise HeedfulError("The heedful-host program is missing. Install Heedful again.")


def extension_id(*, firefox: bool) -> str:
    extension = json.loads((asset_folder("extension") / "manifest.json").read_bytes())
    if firefox:
        return str(extension["browser_specific_settings"]["gecko"]["id"])
    digest = hashlib.sha256(base64.b64decode(extension["key"])).hexdigest()[:32]
    return "".join(chr(ord("a") + int(digit, 16)) for digit in digest)


def write_manifest(folder: Path, *, firefox: bool) -> Path:
    extension = extension_id(firefox=firefox)
    allowed = (
        {"allowed_extensions": [extension]} if firefox else {"allowed_origins": [f"chrome-extension://{extension}/"]}
    )
    manifest = {"name": HOST_NAME, "description": "Heedful", "path": str(host_program()), "type": "stdio", **allowed}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{HOST_NAME}.json"
    path.write_text(json.dumps(manifest, indent=2))
    return path


def manifest_path(browser: Browser) -> Path:
    if sys.platform == "win32":
        folder = data_folder() / "browsers" / browser.name
    elif sys.platform == "darwin":
        folder = Path.home() / "Library/Application Support" / browser.macos / "NativeMessagingHosts"
    elif browser is FIREFOX:
        folder = Path.home() / browser.linux / "native-messaging-hosts"
    else:
        folder = (
            Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / browser.linux / "NativeMessagingHosts"
        )
    return folder / f"{HOST_NAME}.json"


def _registry_key(browser: Browser) -> str:
    return rf"Software\{browser.windows}\NativeMessagingHosts\{HOST_NAME}"


def register(browser: Browser) -> Path:
    path = write_manifest(manifest_path(browser).parent, firefox=browser is FIREFOX)
    if sys.platform == "win32":
        import winreg

        winreg.SetValue(winreg.HKEY_CURRENT_USER, _registry_key(browser), winreg.REG_SZ, str(path))
    return path


def unregister(browser: Browser) -> bool:
    """Whether it was registered."""
    with contextlib.suppress(FileNotFoundError):
        manifest_path(browser).unlink()
        if sys.platform == "win32":
            import winreg

            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, _registry_key(browser))
        return True
    return False
