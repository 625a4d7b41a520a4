"""Firefox, through WebDriver BiDi."""

import base64
import contextlib
import json
import sys
from pathlib import Path
from typing import Any, ClassVar

from heedful.assets import asset_folder
from heedful.errors import HeedfulError
from heedful_host.install import registration

from .browser import Browser, Window

EXTENSION_UUID = "0b0e3c52-6f3d-4f0a-9d55-7c1f6a1d2e48"  # Firefox would pick one at random
PREFERENCES = {
    "remote.prefs.recommended": False,  # they would switch off the throttling of hidden tabs
    "extensions.webextensions.uuids": json.dumps({registration.extension_id(firefox=True): EXTENSION_UUID}),
    "media.peerconnection.ice.loopback": True,
    "media.peerconnection.ice.force_interface": "lo",
    "media.peerconnection.ice.obfuscate_host_addresses": False,
    "app.normandy.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "termsofuse.bypassNotification": True,
}


class Firefox(Browser):
    programs = (
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        "Mozilla Firefox/firefox.exe",
    )
    preferences: ClassVar[dict[str, object]] = {}
    pages_url = f"moz-extension://{EXTENSION_UUID}/pages"

    def _prepare(self, cleanup: contextlib.AsyncExitStack) -> list[str]:
        preferences = PREFERENCES | {
            "media.navigator.permission.disabled": self._headless or self._scripted,
            **self.preferences,
        }
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
        (self._profile / "user.js").write_text("".join(lines))
        if sys.platform == "linux":  # hosts are looked up under the home folder
            registration.write_manifest(self.folder / ".mozilla/native-messaging-hosts", firefox=True)
            self.environment.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
            self.environment |= {"HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder / ".config")}
        else:
            self._register_for_now(registration.FIREFOX, cleanup)
        arguments = ["--no-remote", "--profile", str(self._profile), "--remote-debugging-port", "0", "about:blank"]
        return ["--headless"] * self._headless + ["--remote-allow-system-access"] * self._scripted + arguments

    def _remote_address(self) -> str:
        server = json.loads((self._profile / "WebDriverBiDiServer.json").read_bytes())
        return f"ws://{server['ws_host']}:{server['ws_port']}/session"

    async def _set_up(self) -> None:
        await self.remote.call("session.new", capabilities={})
        self._blank: str | None = (await self.remote.call("browsingContext.getTree"))["contexts"][0]["context"]
        if self._camera:
            script = Path(__file__).with_name("firefox-camera.js").read_text()
            await self.remote.call("script.addPreloadScript", functionDeclaration=f"() => {{{script}}}")
        if self._extension:
            await self.remote.call(
                "webExtension.install", extensionData={"type": "path", "path": str(asset_folder("extension"))}
            )

    async def _quit(self) -> None:
        await self.remote.call("browser.close")

    async def open(self, url: str, window: Window | None = None) -> str:
        page = self._blank
        self._blank = None
        page = page or str(
            (await self.remote.call("browsingContext.create", type="window" if window else "tab"))["context"]
        )
        if window:
            (tree,) = (await self.remote.call("browsingContext.getTree", root=page))["contexts"]
            place = dict(zip(("x", "y", "width", "height"), window, strict=True))
            with contextlib.suppress(HeedfulError):  # Wayland does not let a window place itself
                await self.remote.call(
                    "browser.setClientWindowState", clientWindow=tree["clientWindow"], state="normal", **place
                )
        await self.remote.call("browsingContext.navigate", context=page, url=url, wait="complete")
        return page

    async def evaluate(self, page: str, expression: str) -> Any:
        as_json = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        reply = await self.remote.call(
            "script.evaluate", expression=as_json, target={"context": page}, userActivation=True, awaitPromise=True
        )
        if reply["type"] == "exception":
            raise HeedfulError(f"The page's script failed: {reply['exceptionDetails']['text']}")
        return json.loads(reply["result"]["value"])

    async def close(self, page: str) -> None:
        await self.remote.call("browsingContext.close", context=page)

    async def screenshot(self, page: str) -> bytes:
        return base64.b64decode((await self.remote.call("browsingContext.captureScreenshot", context=page))["data"])
