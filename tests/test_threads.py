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
