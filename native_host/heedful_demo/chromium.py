"""Chromium, Chrome and Edge, through the DevTools protocol."""

import asyncio
import base64
import contextlib
import os
import sys
from typing import Any

from heedful.assets import asset_folder
from heedful.errors import HeedfulError
from heedful_host.install import registration

from .browser import Browser, Window

QUIET_FLAGS = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--password-store=basic",
    "--use-mock-keychain",
    "--allow-loopback-in-peer-connection",
]


class Chromium(Browser):
    programs = (
        "chromium",
        "google-chrome",
        "chromium-browser",
        "microsoft-edge",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "Google/Chrome/Application/chrome.exe",
        "Microsoft/Edge/Application/msedge.exe",
    )
    pages_url = f"chrome-extension://{registration.extension_id(firefox=False)}/pages"

    def _prepare(self, cleanup: contextlib.AsyncExitStack) -> list[str]:
        registration.write_manifest(self._profile / "NativeMessagingHosts", firefox=False)
        if sys.platform == "win32":
            self._register_for_now(registration.CHROME, cleanup)  # Edge and Chromium read Chrome's key too
        self.environment["CHROME_CONFIG_HOME"] = str(self.folder)  # crash reports go there, whatever the profile
        arguments = [*QUIET_FLAGS, f"--user-data-dir={self._profile}", "--remote-debugging-port=0"]
        # Branded Chrome ignores --load-extension, so the extension is loaded through the protocol.
        arguments += ["--enable-unsafe-extension-debugging", "--no-startup-window"]
        if self._camera:
            arguments += ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={self._camera}"]
        if self._camera or self._headless:  # otherwise the user is asked for their camera, as in any call
            arguments.append("--use-fake-ui-for-media-stream")
        if self._headless:
            arguments.append("--headless")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            arguments.append("--no-sandbox")  # it will not start as root otherwise
        return arguments

    def _remote_address(self) -> str:
        port, path = (self._profile / "DevToolsActivePort").read_text().split()
        return f"ws://127.0.0.1:{port}{path}"

    async def _set_up(self) -> None:
        if self._extension:
            await self.remote.call("Extensions.loadUnpacked", path=str(asset_folder("extension")))

    async def _quit(self) -> None:
        await self.remote.call("Browser.close")

    async def open(self, url: str, window: Window | None = None) -> str:
        place = dict(zip(("left", "top", "width", "height"), window, strict=True), newWindow=True) if window else {}
        page: str = (await self.remote.call("Target.createTarget", url="about:blank", **place))["targetId"]
        await self.call_in(page, "Page.navigate", url=url)
        while await self.evaluate(page, "document.readyState") != "complete":
            await asyncio.sleep(0.05)
        return page

    async def call_in(self, page: str, method: str, **params: object) -> Any:
        """Attached only for the call, so that the page is otherwise throttled as any other is."""
        session = (await self.remote.call("Target.attachToTarget", targetId=page, flatten=True))["sessionId"]
        try:
            return await self.remote.call(method, session, **params)
        finally:
            await self.remote.call("Target.detachFromTarget", sessionId=session)

    async def evaluate(self, page: str, expression: str) -> Any:
        reply = await self.call_in(
            page, "Runtime.evaluate", expression=expression, userGesture=True, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise HeedfulError(f"The page's script failed: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def close(self, page: str) -> None:
        await self.remote.call("Target.closeTarget", targetId=page)

    async def screenshot(self, page: str) -> bytes:
        return base64.b64decode((await self.call_in(page, "Page.captureScreenshot"))["data"])
