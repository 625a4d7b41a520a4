"""A browser with a throwaway profile, the extension and the host, under remote control."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import aiohttp
import cv2
from cv2.typing import MatLike

from heedful.errors import HeedfulError
from heedful_host.install import registration

from .remote import Remote

START_SECONDS = 60
Window = tuple[int, int, int, int]  # left, top, width, height


class Browser(ABC):
    """`folder` holds the profile and the host's data. Pages are named by the strings that `open` returns."""

    programs: ClassVar[tuple[str, ...]]
    pages_url: str  # of the extension's own pages
    remote: Remote
    process: asyncio.subprocess.Process

    def __init__(self, folder: Path, *, headless: bool, extension: bool = True, scripted: bool = False) -> None:
        """`scripted` lets `open` and `evaluate` reach the extension's own pages."""
        self._scripted = scripted
        self.folder = folder
        self._headless = headless
        self._extension = extension
        self._profile = folder / "profile"
        self._profile.mkdir(parents=True)
        self.environment = os.environ | {"HEEDFUL_HOME": str(folder)}
        self._camera: Path | None = None

    @classmethod
    def find(cls) -> str | None:
        roots = [os.environ.get(name, "") for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        places = (os.fspath(Path(root, program)) for program in cls.programs for root in dict.fromkeys(["", *roots]))
        return next(filter(None, map(shutil.which, places)), None)

    def use_footage(self, frames: Iterator[MatLike]) -> None:
        """Play these frames, looped at 30 a second, in place of the camera."""
        self._camera = self.folder / "camera.mjpeg"
        with self._camera.open("wb") as file:
            file.writelines(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data for frame in frames)

    @abstractmethod
    async def open(self, url: str, window: Window | None = None) -> str:
        """In a new window at that place, or else in a new tab in front."""

    @abstractmethod
    async def evaluate(self, page: str, expression: str) -> Any:
        """The value of a JavaScript expression, awaited and passed through JSON."""

    @abstractmethod
    async def close(self, page: str) -> None: ...

    @abstractmethod
    async def screenshot(self, page: str) -> bytes: ...

    @abstractmethod
    def _prepare(self, cleanup: contextlib.AsyncExitStack) -> list[str]:
        """Set up the profile and the host, and return the command's arguments."""

    @abstractmethod
    def _remote_address(self) -> str:
        """Raises OSError or ValueError until the browser has written it down."""

    @abstractmethod
    async def _set_up(self) -> None: ...

    @abstractmethod
    async def _quit(self) -> None: ...

    @staticmethod
    def _register_for_now(browser: registration.Browser, cleanup: contextlib.AsyncExitStack) -> None:
        """Where a profile cannot have a host of its own, the user's account has one until we finish."""
        if not registration.manifest_path(browser).exists():
            registration.register(browser)
            cleanup.callback(registration.unregister, browser)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        program = self.find()
        log = self.folder / "browser.log"
        if not program:
            raise HeedfulError(f"{type(self).__name__} is not installed.")
        async with contextlib.AsyncExitStack() as cleanup:
            self.process = await asyncio.create_subprocess_exec(
                program,
                *self._prepare(cleanup),
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=cleanup.enter_context(log.open("wb")),
                stderr=subprocess.STDOUT,
                start_new_session=sys.platform != "win32",  # so that Ctrl+C lets the host send its last summary
            )
            cleanup.push_async_callback(self._reap)
            http = await cleanup.enter_async_context(aiohttp.ClientSession())
            socket = await http.ws_connect(await self._wait_for_address(log), max_msg_size=0)
            self.remote = Remote(await cleanup.enter_async_context(socket))
            try:
                await self._set_up()
                yield self
            finally:
                with contextlib.suppress(OSError, HeedfulError):
                    await self._quit()
                    await asyncio.wait_for(self.process.wait(), 15)

    async def _wait_for_address(self, log: Path) -> str:
        for _ in range(START_SECONDS * 10):
            with contextlib.suppress(OSError, ValueError):
                return self._remote_address()
            if self.process.returncode is not None:
                break
            await asyncio.sleep(0.1)
        raise HeedfulError(f"{self.find()} did not start. It said: {log.read_text(errors='replace')[-600:]}")

    async def _reap(self) -> None:
        if self.process.returncode is None:
            self.process.kill()
            await self.process.wait()
