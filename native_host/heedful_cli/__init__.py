"""The `heedful` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import argparse
import math
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING

from heedful import __version__
from heedful.errors import HeedfulError, explain
from heedful.geometry import POSE_METHODS

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


def _until_stopped(
    work: Coroutine[None, None, None], new_loop: "Callable[[], AbstractEventLoop] | None" = None
) -> None:
    """Ctrl+C and SIGTERM both end the work tidily."""
    import asyncio
    import contextlib

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for background jobs
    with contextlib.suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(work)


def demo(args: Namespace) -> None:
    from heedful_demo import show

    _until_stopped(show.run(args.video, args.browser, args.headless, args.seconds, args.simulated))


def install(_: Namespace) -> None:
    from heedful.assets import asset_folder
    from heedful_host.install import registration

    for browser in registration.BROWSERS:
        print(f"Registered with {browser.name}: {registration.register(browser)}")
    print(f"\nNow add the extension to your browser, from this folder:\n  {asset_folder('extension')}")
    print("  Chrome, Chromium, Edge: chrome://extensions, Developer mode, Load unpacked")
    print("  Firefox: about:debugging, This Firefox, Load Temporary Add-on, manifest.json")


def uninstall(_: Namespace) -> None:
    from heedful_host.install import registration
    from heedful_host.store import data_folder

    removed = [browser.name for browser in registration.BROWSERS if registration.unregister(browser)]
    print(f"Removed from {', '.join(removed)}." if removed else "Heedful was not registered with any browser.")
    if data_folder().exists():
        print(f"Your courses and keys are still in {data_folder()}. Delete that folder to erase them.")


def doctor(args: Namespace) -> int:
    from heedful_host.install import doctor

    return doctor.run(args.link)


def analyze(args: Namespace) -> None:
    from heedful.analysis import analyze, analyze_room

    outputs = args.json, args.csv, args.report, args.overlay
    if not args.room:
        analyze.run(args.video, *outputs, args.preset, args.pose, args.models)
    elif (args.preset, args.pose) == ("default", "network"):
        analyze_room.run(args.video, *outputs, args.models)
    else:
        raise HeedfulError("--preset and --pose are for one person, and cannot go with --room.")


def faces(args: Namespace) -> int:
    from heedful.analysis import faces

    return faces.run(args.images, args.json, args.draw, args.models)


def compare(args: Namespace) -> None:
    from heedful.analysis import compare

    compare.run(args.images, args.json, args.models)


def site_serve(args: Namespace) -> None:
    from heedful_site import server

    _until_stopped(server.serve(args.database, args.host, args.port, args.public_url), server.new_event_loop)


def site_invite(args: Namespace) -> None:
    from heedful_site import server

    _until_stopped(server.invite(args.database, args.email, args.public_url or "http://127.0.0.1:8000", args.operator))


def site_backup(args: Namespace) -> None:
    from heedful_site.storage import backup

    backup.back_up(args.database, args.file)
    print(f"The site's data is in {args.file}. It holds personal data and keys, so keep it safe.")


def site_restore(args: Namespace) -> None:
    from heedful_site.storage import backup

    backup.restore(args.file, args.database)
    print(f"Restored from {args.file}.")


def positive_seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return float(text)


def class_size(text: str) -> int:
    if not 0 <= int(text) <= 1000:
        raise argparse.ArgumentTypeError("must be from 0 to 1000")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="heedful", description="How an online class is following a lecture.")
    parser.add_argument("--version", action="version", version=f"heedful {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        group: "argparse._SubParsersAction[argparse.ArgumentParser]", run: Callable[[Namespace], int | None], text: str
    ) -> argparse.ArgumentParser:
        command = group.add_parser(run.__name__.removeprefix("site_"), help=text, description=text)
        command.set_defaults(run=run)
        return command

    showing = add(commands, demo, "run a lecture on this computer: site, browser, extension and host")
    showing.add_argument("--video", type=Path, metavar="FILE", help="play this in place of the camera")
    showing.add_argument("--browser", choices=("chromium", "firefox"))
    showing.add_argument("--headless", action="store_true", help="show no window")
    showing.add_argument("--seconds", type=positive_seconds, metavar="N", help="stop after this long")

    showing.add_argument(
        "--class", dest="simulated", type=class_size, default=0, metavar="N", help="add this many simulated students"
    )

    add(commands, install, "register the host with your browsers")
    add(commands, uninstall, "remove the host from your browsers")
    checking = add(commands, doctor, "check the installation and your courses' sites, and name any fix")
    checking.add_argument("link", nargs="?", metavar="LINK", help="a join link, whose site to try as well")

    analysing = add(commands, analyze, "measure attention and fatigue in a video")
    analysing.add_argument("video", type=Path, metavar="VIDEO")
    analysing.add_argument("--room", action="store_true", help="a classroom: the share of faces that face its front")
    analysing.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each frame")
    analysing.add_argument("--report", type=Path, metavar="FILE.html", help="write a page of curves and events")
    analysing.add_argument(
        "--overlay", type=Path, metavar="FILE.mp4", help="write the video with what was seen drawn on it"
    )
    analysing.add_argument(
        "--preset", choices=("default", "paper"), default="default", help="paper: the published rules"
    )
    analysing.add_argument("--pose", choices=POSE_METHODS, default="network", help="db_net, pnp: the papers' methods")
    finding = add(commands, faces, "find the faces in pictures")
    finding.add_argument("images", type=Path, nargs="+", metavar="IMAGE")
    finding.add_argument("--draw", type=Path, metavar="DIR", help="write each picture there, with its faces drawn")
    comparing = add(commands, compare, "say whether two pictures show the same person")
    comparing.add_argument("images", type=Path, nargs=2, metavar="IMAGE")
    for command in (analysing, finding, comparing):
        command.add_argument("--json", action="store_true", help="print JSON")
        command.add_argument("--models", type=Path, metavar="DIR", help="use the ONNX files in this folder")

    site = commands.add_parser("site", help="run the course site").add_subparsers(required=True, metavar="COMMAND")
    serving = add(site, site_serve, "serve the course site")
    serving.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serving.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    inviting = add(site, site_invite, "print a link that makes a teacher's account, or resets its password")
    inviting.add_argument("email", metavar="EMAIL")
    inviting.add_argument("--operator", action="store_true", help="let them change the site's settings too")
    saving = add(site, site_backup, "copy the site's data to a new file, also while it runs")
    restoring = add(site, site_restore, "fill an empty database from a backup")
    for command in (saving, restoring):
        command.add_argument("file", type=Path, metavar="FILE")
    for command in (serving, inviting, saving, restoring):
        command.add_argument(
            "--database",
            metavar="URL",
            default=os.environ.get("HEEDFUL_DATABASE", "sqlite:///heedful-site.sqlite3"),
            help="SQLite or PostgreSQL; default: $HEEDFUL_DATABASE, or sqlite:///heedful-site.sqlite3",
        )
    for command in (serving, inviting):
        command.add_argument("--public-url", metavar="URL", default="", help="the site's HTTPS address, behind a proxy")
    return parser


def missing_package(name: str | None) -> str:
    return (
        f"this command needs the package “{name}”, which a student's install leaves out.\n"
        "To get every command, run one of these in the Heedful folder:\n"
        "  uv tool install --force --python 3.13 .\n"
        "  pip install ."
    )


def main() -> int:
    args = build_parser().parse_args()
    # OpenCV reads these once, as it loads. We report its failures in our own words.
    quiet = {"OPENCV_LOG_LEVEL": "OFF", "OPENCV_FFMPEG_LOGLEVEL": "-8"}
    os.environ.update(quiet | os.environ)
    try:
        return int(args.run(args) or 0)
    except (HeedfulError, OSError) as error:
        print(f"heedful: {explain(error)}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"heedful: {missing_package(error.name)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
