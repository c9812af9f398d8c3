import subprocess
import sys
from pathlib import Path

UMBRELLA = Path(__file__).parents[2] / "examples" / "umbrella.svg"


def process(*arguments):
    """How it ended, and the modules that it imported."""
    command = [sys.executable, "-X", "importtime", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_data_type_loads_no_large_library():
    _, modules = process("-c", "import sketchseek; sketchseek.Sketch")
    assert "numpy" in modules
    assert not modules & {"numba", "scipy", "sklearn", "pydantic"}


def test_recognize_imports_little_and_keeps_its_output_and_its_status(tmp_path):
    (tmp_path / "bad.png").write_text("no picture")
    done, modules = process("-m", "sketchseek", "recognize", UMBRELLA, tmp_path / "bad.png")
    assert (done.returncode, ": umbrella (" in done.stdout) == (1, True)
    assert "bad.png" in done.stderr
    assert "numba" in modules
    assert not modules & {"scipy.optimize", "scipy.special", "scipy.stats", "matplotlib", "fastapi"}
