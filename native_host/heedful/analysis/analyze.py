"""`heedful analyze`."""

import contextlib
import csv
import json
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from cv2.typing import MatLike
from tqdm import tqdm

from heedful.errors import HeedfulError
from heedful.judge import PRESETS
from heedful.measurements import Reading
from heedful.monitor import Monitor

from .drawing import draw_reading
from .media import Video, at_steady_rate, write_video
from .parallel import read_ahead
from .report import Report, clock
from .timeline import Timeline

FACE_COLUMNS = ("confidence", "yaw", "pitch", "roll", "pose_error", "ear", "mar", "closure", "eyes_closed", "masked")
COLUMNS = (
    "frame",
    "seconds",
    "state",
    "score",
    "faces",
    "x",
    "y",
    "width",
    "height",
    *FACE_COLUMNS,
    "fatigue_alert",
    "events",
    "gaze_yaw",
    "gaze_pitch",
    "fatigue",
)


class FrameTable:
    def __init__(self, file: IO[str]) -> None:
        self._writer = csv.writer(file)
        self._frame = 0
        self._writer.writerow(COLUMNS)

    def add(self, seconds: float, reading: Reading) -> None:
        face = reading.face
        measures = (*(face.box if face else [None] * 4), *(getattr(face, name, None) for name in FACE_COLUMNS))
        events = " ".join(event.kind for event in reading.events)
        row = (
            self._frame,
            seconds,
            reading.state,
            reading.score,
            reading.faces,
            *measures,
            reading.fatigue_alert,
            events,
            face and face.gaze_yaw,
            face and face.gaze_pitch,
            reading.fatigue,
        )
        self._writer.writerow(round(cell, 3) if isinstance(cell, int | float) else cell for cell in row)
        self._frame += 1


def check_outputs(video: Path, outputs: list[Path]) -> None:
    """Before the work, and before anything is overwritten."""
    for index, output in enumerate(outputs):
        if output.exists() and output.samefile(video):
            raise HeedfulError(f"{output} is the video itself. Give the output another name.")
        if output.resolve() in [other.resolve() for other in outputs[:index]]:
            raise HeedfulError(f"{output} is named for two outputs.")
        if output.is_dir() or not output.parent.is_dir():
            raise HeedfulError(f"{output} cannot be written: it must be a file in a folder that exists.")


def with_progress(video: Video, a_second: int | None = None) -> Iterable[tuple[float, MatLike]]:
    stated_frames = round(video.stated_seconds * (a_second or video.fps)) or None
    pace = 0.1 if sys.stderr.isatty() else 10  # a log gets few lines
    return tqdm(read_ahead(video.frames(a_second)), total=stated_frames, unit=" frames", mininterval=pace)


def warn_if_cut_short(video: Video) -> None:
    if video.seconds_read < 0.9 * video.stated_seconds - 1:
        lengths = f"should last {clock(video.stated_seconds)}, but its pictures end at {clock(video.seconds_read)}"
        print(f"heedful: {video.path} {lengths}. It may be cut short or damaged.", file=sys.stderr)


def in_words(result: dict[str, Any]) -> str:
    states = Counter(row["state"] for row in result["timeline"])
    events = Counter(event["kind"] for event in result["events"])
    scores = [row["score"] for row in result["timeline"] if row["score"] is not None]
    alerts = [f"{row['minute']}:00" for row in result["minutes"] if row["alert"]]
    lines = {
        "Length": clock(result["seconds"]),
        "Attention": f"{sum(scores) / len(scores):.0f} on average" if scores else "no face was seen",
        "States": ", ".join(f"{state} {count / states.total():.0%}" for state, count in states.most_common()),
        "Events": ", ".join(f"{kind} {count}" for kind, count in events.most_common()) or "none",
        "Fatigue": f"alert in the minutes from {', '.join(alerts)}" if alerts else "no alert",
    }
    return "\n".join(f"{name:10} {text}" for name, text in lines.items())


def run(
    video_path: Path,
    as_json: bool,
    table: Path | None,
    page: Path | None,
    overlay: Path | None,
    preset: str,
    pose: str,
    models: Path | None,
) -> None:
    outputs = [path for path in (table, page, overlay) if path]
    video = Video(video_path)
    monitor = Monitor(preset, pose=pose, models=models, every_frame=bool(outputs))
    check_outputs(video_path, outputs)
    timeline = Timeline(PRESETS[preset])
    report = Report()
    takers: list[Callable[[float, Reading], None]] = [timeline.add, report.add] if page else [timeline.add]

    def analysed() -> Iterator[tuple[float, MatLike]]:
        for seconds, frame in with_progress(video):
            reading = monitor.update(frame, seconds)
            for take in takers:
                take(seconds, reading)
            if overlay:
                draw_reading(frame, reading)
            yield seconds, frame

    with contextlib.ExitStack() as files:
        if table:
            takers.append(FrameTable(files.enter_context(table.open("w", newline=""))).add)
        if overlay:
            write_video(overlay, video.fps, at_steady_rate(analysed(), video.fps))
        else:
            deque(analysed(), maxlen=0)
    timeline.add_events(monitor.finish())
    result = timeline.result(1 / video.fps)
    if page:
        report.write(page, video_path.name, result)
    warn_if_cut_short(video)
    print(json.dumps(result) if as_json else in_words(result))
