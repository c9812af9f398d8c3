import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sketchseek import cli as commands
from tests.drawings import bitmap, ndjson, svg, write_folder


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=os.environ | environment
    ).stdout


def test_train_then_recognize_in_a_new_process(cli, doodles, tmp_path):
    write_folder(tmp_path / "drawings", doodles)
    small = ("--set", "quantizer.words=40", "--set", "quantizer.samples=8000")
    assert (
        cli("train", "sketch-paper", "--dataset", "drawings", "--out", "m", *small).exit_code == 0
    )
    (tmp_path / "house.svg").write_text(svg())
    printed = python("-m", "sketchseek", "recognize", "house.svg", "--model=m", "--top=3", "--json")
    answer = json.loads(printed)
    scores = [prediction["score"] for prediction in answer["predictions"]]
    assert (answer["path"], answer["predictions"][0]["label"]) == ("house.svg", "house")
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 3


def test_one_bad_file_does_not_lose_the_others(cli, model_path, tmp_path):
    (tmp_path / "a.png").write_text("oops")
    bitmap().save(tmp_path / "b\x1b[2J.png")
    result = cli("recognize", ".", "--model", model_path)
    assert result.exit_code == 1
    assert "a.png: is damaged, or is not a picture" in result.stderr
    assert result.stdout.startswith("b\\x1b[2J.png: house (")


def test_answers_stream_in_order_and_a_bad_drawing_loses_none_before_it(
    cli, model_path, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys.modules["sketchseek.cli.recognize"], "_AT_ONCE", 2)
    (tmp_path / "a.ndjson").write_text("\n".join([ndjson()] * 4 + ["{"]))
    (tmp_path / "b.svg").write_text(svg())
    result = cli("recognize", ".", "--model", model_path)
    names = [line.split(": ")[0] for line in result.output.splitlines()]
    assert [name for name in names if name.startswith(("a.", "b.", "Error"))] == [
        *(f"a.ndjson:{line}" for line in range(1, 5)),
        "Error",
        "b.svg",
    ]
    assert "a.ndjson:5: is not one JSON object" in result.stderr
    assert result.exit_code == 1


def test_quickstart_prints_a_table_and_says_that_its_data_is_generated(cli, tmp_path):
    result = cli("run", "quickstart")
    [row] = [line.split() for line in result.stdout.splitlines() if line.startswith("sketch-paper")]
    assert float(row[1]) > 0.75
    assert "generated sketches" in result.stdout
    assert (tmp_path / "results" / "quickstart" / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "eitz2021"], "Did you mean 'eitz2012'"),
        (["run", "quickstart", "--registry", "no.yaml"], "no.yaml: cannot be read"),
        (["train", "sketch-paper", "--dataset", ".", "--out", "m"], "holds no data"),
        (["recognize", "missing.png", "--model", "m"], "missing.png: no such file"),
        (["recognize", __file__, "--model", "none"], "Shipped: sketch-compact"),
        (["recognize", __file__, "--model", __file__], "not a sketchseek model"),
    ],
)
def test_mistakes_get_a_message_and_no_traceback(cli, arguments, message):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize("argument", ["--help", "plugins"])
def test_help_and_plugins_import_nothing_heavy(argument):
    call = f"sketchseek.cli.main([{argument!r}], standalone_mode=False)"
    modules = python("-c", f"import sys, sketchseek.cli; {call}; print(*sys.modules)").splitlines()[
        -1
    ]
    heavy = {"numba", "torch", "openvino", "scipy.stats"}
    # Listing loads every class, to find those that are broken.
    heavy |= set() if argument == "plugins" else {"numpy", "sklearn", "rich"}
    assert not heavy & set(modules.split())


def test_kernels_compile_where_no_cache_can_be_written():
    code = "from sketchseek import kernel; print(kernel(lambda x: x + 1)(1))"
    assert python("-c", code) == "2\n"  # code with no file has no cache folder


def test_compiling_is_announced_only_the_first_time(tmp_path):
    code = """
import sys
from sketchseek.runtime.compiled import kernel
from sketchseek.runtime.progress import show_progress
sys.stderr = sys.stdout
@kernel
def double(x): return 2 * x
with show_progress(): double(1), double(1.5)
"""
    (tmp_path / "a.py").write_text(code)
    assert [python(tmp_path / "a.py").count("Compiling") for _ in range(2)] == [1, 0]


def test_a_cached_kernel_follows_edits_to_what_it_imports(tmp_path):
    header = "from sketchseek.runtime.compiled import kernel\n"
    outer = "from inner import STEP, double\n@kernel\ndef outer(x): return double(x) + STEP"
    (tmp_path / "outer.py").write_text(header + outer)
    for step, factor in ((1, 2), (50, 2), (50, 300)):
        inner = f"STEP = {step}\n@kernel\ndef double(x): return {factor} * x"
        (tmp_path / "inner.py").write_text(header + inner)
        printed = python("-c", "import outer; print(outer.outer(1))", PYTHONPATH=str(tmp_path))
        assert int(printed) == factor + step


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_whatever_a_command_imports_can_come_first():
    """The other tests share one process, in which a circular import stays hidden."""
    sources = "".join(path.read_text() for path in Path(commands.__file__).parent.glob("*.py"))
    modules = sorted(set(re.findall(r"from (sketchseek\.[\w.]+) import", sources)))
    code = """
import importlib, os, sys, numba, sklearn.base
for module in sys.argv[1:]:
    if os.fork() == 0:
        importlib.import_module(module)
        os._exit(0)
    assert os.wait()[1] == 0, module
"""
    assert "sketchseek.analysis.report" in modules
    python("-c", code, *modules)
