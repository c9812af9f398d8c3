import subprocess
import sys

HELPER = """
from sketchseek import kernel

GAIN = {gain}

@kernel(inline=True)
def scaled(value):
    return GAIN * value
"""
MAIN = """
lazy import numpy as np
lazy from helper import scaled
from sketchseek import kernel

@kernel
def total(count):
    # Each of these needs a part of numba's run time that the compiler would have set up.
    nothing = 0 * hash(str(count)) * np.random.random()
    return scaled(np.ones(count) @ np.ones(count)) + nothing
"""


def test_kernels_take_lazy_names_load_cheaply_and_follow_edits(tmp_path):
    def printed(script):
        command = [sys.executable, "-B", "-c", f"import sys, hot\n{script}"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "helper.py").write_text(HELPER.format(gain=1))
    (tmp_path / "hot.py").write_text(MAIN)
    edit = f"import helper; open('helper.py', 'w').write({HELPER.format(gain=2)!r})\n"
    assert printed(f"{edit}print('numba' in sys.modules, hot.total(3))") == ["False", "3.0"]
    again = "print(hot.total(3), 'numba.np.arraymath' in sys.modules)"
    assert printed(again) == ["6.0", "True"]
    assert printed(again) == ["6.0", "False"]  # the compiler was not needed
