import contextvars
import multiprocessing
import subprocess
import sys
import threading

import pytest
from threadpoolctl import threadpool_info

from sketchseek import parallel_map, threads


def blas_threads(_=None):
    return {p["num_threads"] for p in threadpool_info() if "scipy_openblas" in p["filepath"]}


def test_order_is_kept_and_nested_calls_stay_on_their_thread():
    def outer(number):
        inner = parallel_map(lambda _: threading.get_ident(), range(4))
        return number, set(inner) == {threading.get_ident()}

    with threads(3):
        assert parallel_map(outer, range(20)) == [(number, True) for number in range(20)]


def test_blas_is_serial_inside_and_restored_after_an_error():
    parallel_map(str, [1])
    before = blas_threads()
    assert all(counts <= {1} for counts in parallel_map(blas_threads, range(2)))
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / number, range(5))
    assert blas_threads() == before


def test_overlapping_limits_leave_blas_as_it_was():
    before, first, second = blas_threads(), threads(1), threads(1)
    other = contextvars.copy_context()
    first.__enter__()
    other.run(second.__enter__)
    first.__exit__(None, None, None)
    assert blas_threads() <= {1}
    other.run(second.__exit__, None, None, None)
    assert blas_threads() == before


def test_a_forked_child_still_gets_its_work_done():
    parallel_map(abs, range(9))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(parallel_map, (abs, [-1, -2, -3])).get(30) == [1, 2, 3]


def test_a_blas_that_is_imported_inside_the_work_is_limited_too():
    script = """
import sketchseek, threadpoolctl
def work(_):
    import scipy.linalg
    return {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
print(sketchseek.parallel_map(work, [0]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[{1}]"
