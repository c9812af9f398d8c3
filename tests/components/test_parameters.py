import importlib
import warnings

import numpy as np
import pytest

from sketchseek import ParameterError

PLUGIN = """{header}
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
import numpy as np
import sketchseek
{names}
if TYPE_CHECKING:
    from only_a_stub import Tensor

@sketchseek.component
class Fields(sketchseek.Component):
    size: Size = 1
    sizes: list[Size] | None = None
    odd: Tensor | None = None
    shape: tuple[int, int] = (1, 1)
    file: Path | None = None
    prior: np.ndarray | None = None
    rate: float = 1.0
    flag: bool = False

class Heir(Fields): ...

class ByHand(sketchseek.Component):
    def __init__(self, size: Size = 1, sizes: list[Size] | None = None, odd: Tensor = None):
        self.size, self.sizes, self.odd = size, sizes, odd
"""
NAMES = {
    "plain": "Size = Annotated[int, sketchseek.Range(1)]",
    "alias": "type Size = Annotated[int, sketchseek.Range(1)]",
    "checker": "if TYPE_CHECKING:\n    from sketchseek import Count as Size",
    "both": "if TYPE_CHECKING: from sketchseek import Range\ntype Size = Annotated[int, Range(1)]",
    "lazily": "lazy from sketchseek import Count as Size",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(names="plain", header=""):
        name = f"checked_{abs(hash(tmp_path))}"
        (tmp_path / f"{name}.py").write_text(PLUGIN.format(header=header, names=NAMES[names]))
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module(name)

    return load


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
@pytest.mark.parametrize("names", NAMES)
def test_checks_hold_however_a_name_was_brought_in(load, names, header):
    module = load(names, header)
    for cls in (module.Fields, module.Heir, module.ByHand):
        with warnings.catch_warnings(action="error"):
            cls(size=2, sizes=[3]).check_params()
        with pytest.raises(ParameterError, match="must be a whole number of at least 1, not 0"):
            cls(size=0).check_params()
        with pytest.raises(ParameterError, match="each item is a whole number of at least 1"):
            cls(sizes=[1, 0]).check_params()


def test_a_parameter_that_cannot_be_checked_is_named(load):
    with pytest.warns(UserWarning, match="'odd' is not checked: .*only_a_stub"):
        load().Fields(odd=1).check_params()


def test_values_pass_as_yaml_and_numpy_give_them(load):
    given = {"shape": [2, 3], "file": "a.txt", "prior": [0.5], "sizes": (1, np.int8(2)), "rate": 2}
    load().Fields(size=np.int64(3), **given).check_params()


@pytest.mark.parametrize(
    ("name", "value"),
    [("size", True), ("size", 2.0), ("size", "2"), ("flag", 1), ("shape", [1]), ("file", 3)]
    + [("rate", bad) for bad in (True, "1", np.nan, np.float32("inf"), None, object())],
)
def test_no_value_is_coerced(load, name, value):
    with pytest.raises(ParameterError, match=f"{name}: must be"):
        load().Fields(**{name: value}).check_params()
