"""A real call through Janus, with its own demo page: a meeting service that we did not write."""

import asyncio
import shutil
import socket
from pathlib import Path

import pytest
from aiohttp import web

from heedful_demo.classroom import meeting_app
from heedful_site.server import serving

from .helpers import eventually, require
from .pages import OFF, Page, assert_not_watched, assert_watched, lecture_at, own_page, student_browser

DEMOS = Path("/usr/share/janus/demos")


@pytest.fixture
async def janus(tmp_path):
    """On loopback alone, with no STUN server. As an ICE-lite peer it only ever answers."""
    require((shutil.which("janus") and DEMOS.is_dir()), "Debian's janus and janus-demos")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for kind, name in (("plugins", "echotest"), ("transports", "http")):
        (tmp_path / kind).mkdir()
        library = next(Path("/usr/lib").glob(f"*/janus/{kind}/libjanus_{name}.so"))
        (tmp_path / kind / library.name).symlink_to(library)
    (tmp_path / "janus.jcfg").write_text(f"""
        general: {{ plugins_folder = "{tmp_path}/plugins"; transports_folder = "{tmp_path}/transports";
                    loggers_folder = "{tmp_path}"; interface = "127.0.0.1"; }}
        nat: {{ ice_enforce_list = "lo"; ice_lite = true; ignore_mdns = true; }}""")
    (tmp_path / "janus.transport.http.jcfg").write_text(f'general: {{ http = true; port = {port}; ip = "127.0.0.1"; }}')
    process = await asyncio.create_subprocess_exec("janus", f"--configs-folder={tmp_path}", "--debug-level=3")

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        await eventually(listening)
        yield f"http://127.0.0.1:{port}/janus"
    finally:
        process.kill()
        await process.wait()


async def test_a_call_through_janus(browser_kind, room, janus):
    async def settings(_):
        return web.Response(
            text=f"var server = '{janus}', iceServers = [], token, apisecret;", content_type="text/javascript"
        )

    app = meeting_app(room.folder)
    app.add_routes([web.get("/janus/settings.js", settings), web.static("/janus", DEMOS, follow_symlinks=True)])
    async with serving(app) as address:
        await lecture_at(room, f"{address}/janus/echotest.html")
        async with student_browser(browser_kind, room) as browser:
            call = await Page.open(browser, f"{address}/janus/echotest.html", (0, 0, 900, 800))
            await call.click("Start")
            popup = await own_page(browser, "popup")
            await assert_watched(popup)
            echoed = "document.querySelector('#videoright video')?.videoWidth > 0"
            await eventually(lambda: call.run(echoed))
            await call.run("echotest.hangup()")
            await assert_not_watched(popup, OFF)
