"""What an installed Heedful holds, and that it runs away from the checkout."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from heedful.analysis.media import write_video
from heedful_demo import footage
from tools.evaluate import MEASURES
from tools.evaluation.rows import Row, with_rows

from .helpers import heedful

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
    script = "import sys, heedful_cli, heedful_site.server; print({'cv2', 'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_sitting_needs_only_what_a_web_page_has():
    script = """if True:
        import sys
        before = set(sys.modules)
        import heedful.enrolment, heedful.sitting, heedful.student.sync, heedful.student.targets
        print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))"""
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    needed = {"cv2", "heedful", "heedful_contract", "msgspec", "numpy", "onnxruntime"}
    assert {name for name in loaded if not name.startswith("_")} - {"typing_extensions"} == needed


def names_in(lines):
    return {re.match(r"[\w-]+", line)[0] for line in lines if not line.startswith("#")}


def test_each_dependency_is_locked_for_students_or_left_out():
    needed = names_in(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    locked, left_out = (
        names_in((ROOT / f"requirements/{n}.txt").read_text().splitlines()) for n in ("host", "left-out")
    )
    assert needed - locked == left_out


@pytest.mark.parametrize("command", [["site", "serve"], ["demo"], ["analyze", "a.mp4"], ["doctor"]])
def test_without_the_sites_packages(command, tmp_path):
    left_out = [
        "PIL",
        "jinja2",
        "tqdm",
        "alembic",
        "argon2",
        "jwt",
        "nacl",
        "prometheus_client",
        "psycopg",
        "requests",
        "skimage",
        "sqlalchemy",
    ]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({[*left_out, 'uvloop']}))"
    )
    result = heedful(*command, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    if command == ["doctor"]:
        assert "ok    Host" in result.stdout and "ok    Models" in result.stdout
    else:
        assert result.returncode == 1 and "pip install ." in result.stderr and "Traceback" not in result.stderr


def test_one_version_everywhere():
    version = json.loads((ROOT / "extension/manifest.json").read_bytes())["version"]
    assert (
        heedful("--version").stdout == f"heedful {version}\n" and f"## {version}" in (ROOT / "CHANGELOG.md").read_text()
    )


def test_the_benchmarks_page_has_a_place_for_each_measure():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    for name in MEASURES:
        rewritten = with_rows(page, name, [Row("Speed", "2 s", goal="1 s", met=False)])
        assert f"| <!-- {name} -->Speed | **2 s: short** |  |  | 1 s |\n" in rewritten
        assert rewritten.count(f"<!-- {name} -->") == 1
