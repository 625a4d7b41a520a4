"""What an installed Heedful holds, and that it runs away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from heedful.analysis.media import write_video
from heedful.demo import footage
from tools.evaluate import MEASURES
from tools.evaluation.rows import Row, with_rows

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert all(name.startswith("heedful") for name in names) and not any("training" in name for name in names)
    assert {"heedful/extension/manifest.json", "heedful/models/face.onnx", "heedful/models/TERMS.md"} <= set(names)

    target = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target", target, wheel], check=True
    )

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(target)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert run("-c", "import heedful.assets as a; print(a.asset_folder('models'))").startswith(str(target))
    write_video(tmp_path / "me.mp4", 30, footage.animate(1))
    assert json.loads(run("-m", "heedful", "analyze", "me.mp4", "--json"))["timeline"][0]["state"] == "attentive"


def test_the_site_and_the_help_load_no_vision():
    script = "import sys, heedful.cli, heedful_site.server; print({'cv2', 'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_benchmarks_page_has_a_place_for_each_measure():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    for name in MEASURES:
        rewritten = with_rows(page, name, [Row("Speed", "2 s", goal="1 s", met=False)])
        assert f"| <!-- {name} -->Speed | **2 s: short** |  |  | 1 s |\n" in rewritten
        assert rewritten.count(f"<!-- {name} -->") == 1
