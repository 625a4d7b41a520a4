"""`heedful analyze --room`."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cv2.typing import MatLike

from heedful.geometry import Box
from heedful.measurements import Face
from heedful.vision.photograph import find_faces, networks

from .analyze import check_outputs, warn_if_cut_short, with_progress
from .drawing import draw_sightings
from .media import Video, at_steady_rate, write_video
from .parallel import mapped
from .report import clock, write_room_report
from .room import LOOKS_A_SECOND, Findings, Room


def watch(video: Video, models: Path | None) -> Findings:
    def look(timed: tuple[float, MatLike]) -> tuple[float, list[Face], tuple[int, int]]:
        seconds, frame = timed
        return seconds, find_faces(frame, models=models), (frame.shape[1], frame.shape[0])

    room = Room()
    for seen in mapped(look, with_progress(video, LOOKS_A_SECOND)):
        room.add(*seen)
    return room.conclude(video.seconds_read)


def write_table(path: Path, findings: Findings) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(("seconds", "number", *Box._fields, "yaw", "pitch", "masked", "facing"))
        for second in range(int(findings.seconds) + 1):
            for seconds, number, box, *rest in findings.sightings(second, second + 1):
                table.writerow(round(cell, 2) for cell in (seconds, number, *box, *rest))


def drawn(video: Video, findings: Findings) -> Iterator[tuple[float, MatLike]]:
    """A second reading, since the front is known only after the first."""
    for seconds, frame in with_progress(video):
        look = int(seconds * LOOKS_A_SECOND)
        draw_sightings(frame, findings.sightings(look / LOOKS_A_SECOND, (look + 1) / LOOKS_A_SECOND))
        yield seconds, frame


def in_words(result: dict[str, Any]) -> str:
    faces, facing = ([row[name] for row in result["timeline"]] for name in ("faces", "facing"))
    lines = {"Length": clock(result["seconds"]), "Faces": "none was seen"}
    if front := result["front"]:
        lines["Faces"] = f"{sum(faces) / len(faces):.1f} on average, {max(faces)} at most"
        lines["Front"] = f"yaw {front['yaw']}, pitch {front['pitch']} (0, 0 is the camera's side of the room)"
        lines["Facing it"] = f"{sum(facing) / sum(faces):.0%} of the faces seen"
    return "\n".join(f"{name:10} {text}" for name, text in lines.items())


def run(
    path: Path, as_json: bool, table: Path | None, page: Path | None, overlay: Path | None, models: Path | None
) -> None:
    video = Video(path)
    networks(models)
    check_outputs(path, [output for output in (table, page, overlay) if output])
    findings = watch(video, models)
    result = findings.result()
    if table:
        write_table(table, findings)
    if page:
        write_room_report(page, path.name, result)
    if overlay:
        write_video(overlay, video.fps, at_steady_rate(drawn(Video(path), findings), video.fps))
    warn_if_cut_short(video)
    print(json.dumps(result) if as_json else in_words(result))
