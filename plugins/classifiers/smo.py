"""Solve many binary SVM duals that share one kernel matrix.

With ``β = α y`` each problem is to minimise ``½ βᵀKβ − yᵀβ``, where ``Σβ = 0`` and each ``β_i``
lies between 0 and ``C y_i``. The residual ``y − Kβ`` says how much each point wants its β to
grow. At the optimum no point that can grow has a larger residual than one that can shrink, and the
value between the two groups is the bias.

Few points become support vectors in a one-against-all problem. So each round solves every problem
on a small working set, and then one pass over the kernel matrix updates all the residuals.
"""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from sketchseek import Array, kernel, parallel_map, progress

from ..numerics import first_largest, largest
from .gram import Gram

_MAX_WORKING_SET = 6144
_FIRST_WORKING_SET, _GUIDES = 384, 80
_MAX_ROUNDS = 10_000
_FAR = np.float32(1e30)


def solve(gram: Gram, signs: Array, C: float, tol: float) -> tuple[sparse.csr_array, Array]:
    """β and the bias for each row of ``signs``, which holds +1 and −1."""
    beta = np.zeros(signs.shape)
    residual = signs.astype(np.float64)
    bias = np.zeros(len(signs))
    # The negatives most like the positives are the best first guess at the support vectors.
    guides = (signs > 0) & (np.cumsum(signs > 0, axis=1, dtype=np.int32) <= _GUIDES)
    likeness = gram.times(sparse.csr_array(guides, dtype=np.float32))
    least = _least_working_set(gram, len(signs))

    def step(problem: int) -> tuple[Array, Array] | None:
        y, own = signs[problem], beta[problem]
        if own.any():
            members, gap, bias[problem] = _working_set(y, own, residual[problem], C, least)
            if gap < tol:
                return None
        else:
            members, gap = _first_working_set(y, likeness[problem], least), 2.0
        before = own[members]
        after = before.copy()
        # While points outside are far from right, exactness is worth less than a cheap pass.
        accuracy = max(tol / 2, gap / 20) if gram.stored is not None else tol / 2
        sides = C * y[members].astype(np.float64)
        _smo(*gram.rows(members), sides, after, residual[problem, members], accuracy)
        own[members] = after
        moved = after != before
        return (members[moved], (after - before)[moved]) if moved.any() else None

    unsolved = np.arange(len(signs))
    with progress("Solving SVMs", len(signs)) as advance:
        for _ in range(_MAX_ROUNDS):
            steps = parallel_map(step, unsolved.tolist())
            moves = [move for move in steps if move is not None]
            advance(len(steps) - len(moves))
            if not moves:
                return sparse.csr_array(beta), bias
            unsolved = unsolved[[move is not None for move in steps]]
            columns, changes = zip(*moves, strict=True)
            starts = np.cumsum([0, *map(len, columns)])
            change = (np.concatenate(changes), np.concatenate(columns), starts)
            residual[unsolved] -= gram.times(sparse.csr_array(change, (len(moves), gram.count)))
    warnings.warn(
        "the SVM did not converge; try a smaller C or a larger tol",
        ConvergenceWarning,
        stacklevel=2,
    )
    return sparse.csr_array(beta), bias


def _least_working_set(gram: Gram, problems: int) -> int:
    """Where a pass recomputes the matrix, it pays to spend half as much on working sets."""
    if gram.stored is not None:
        return 0
    return int(min(gram.count / np.sqrt(2 * problems), np.sqrt(gram.max_bytes / 16)))


def _first_working_set(y: Array, likeness: Array, least: int) -> Array:
    size = max(least, _FIRST_WORKING_SET)
    positives, negatives = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    positives = positives[_top(-likeness[positives], size // 2)]
    negatives = negatives[_top(likeness[negatives], size - len(positives))]
    return np.sort(np.concatenate([positives, negatives]))


def _working_set(
    y: Array, beta: Array, residual: Array, C: float, least: int
) -> tuple[Array, float, float]:
    """The points to optimise next, how far the problem is from solved, and its bias so far."""
    urgency = np.empty(len(y))
    gap, bias, free, wrong = _survey(y, beta, residual, C, urgency)
    size = max(least, min(free + min(wrong, max(free, 256)) + 128, _MAX_WORKING_SET))
    if free > size // 2 + 512:  # not all fit beside the newcomers, so they queue like the rest
        urgency[urgency == _FAR / 2] = np.abs(residual - bias)[urgency == _FAR / 2]
    return np.sort(_top(urgency, size)), gap, bias


def _top(values: Array, count: int) -> Array:
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]


@kernel
def _survey(
    y: Array, beta: Array, residual: Array, C: float, urgency: Array
) -> tuple[float, float, int, int]:
    """Rank the worst pair first, then free support vectors, then by margin violation."""
    highest, lowest, free_sum = -1e300, 1e300, 0.0
    up = down = free = 0
    for i in range(len(y)):
        can_grow, can_shrink = beta[i] < max(C * y[i], 0.0), beta[i] > min(C * y[i], 0.0)
        if can_grow and residual[i] > highest:
            highest, up = residual[i], i
        if can_shrink and residual[i] < lowest:
            lowest, down = residual[i], i
        if can_grow and can_shrink:
            free += 1
            free_sum += residual[i]
    bias = free_sum / free if free else (highest + lowest) / 2
    wrong = 0
    for i in range(len(y)):
        can_grow, can_shrink = beta[i] < max(C * y[i], 0.0), beta[i] > min(C * y[i], 0.0)
        violation = residual[i] - bias if can_grow else bias - residual[i]
        wrong += violation > 0 and can_grow != can_shrink
        urgency[i] = _FAR / 2 if can_grow and can_shrink else violation
    urgency[up] = urgency[down] = _FAR
    return highest - lowest, bias, free, wrong


@kernel
def _smo(
    rows: Array,
    fetched: Array,
    matrix: Array,
    members: Array,
    sides: Array,
    beta: Array,
    start: Array,
    accuracy: float,
) -> None:
    """Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005)."""
    count = len(members)
    # Centred, so that float32 resolves the small differences that matter at the end.
    residual = (start - np.median(start)).astype(np.float32)
    # Added to a residual, these hide the points that cannot move in a direction.
    no_growth, no_shrinking = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        no_growth[i] = 0 if beta[i] < max(sides[i], 0.0) else _FAR
        no_shrinking[i] = 0 if beta[i] > min(sides[i], 0.0) else _FAR
    gain = np.empty(count, np.float32)
    for _ in range(100 * count):
        for t in range(count):
            gain[t] = residual[t] - no_growth[t]
        i = first_largest(gain)
        top = gain[i]
        for t in range(count):
            gain[t] = top - residual[t] - no_shrinking[t]
        if largest(gain) < accuracy:
            return
        row_i = _row(matrix, members, rows, fetched, i)
        for t in range(count):
            lead = max(gain[t], np.float32(0))
            gain[t] = lead * lead / max(np.float32(1) - row_i[t], np.float32(1e-7))
        j = first_largest(gain)
        row_j = _row(matrix, members, rows, fetched, j)
        ceiling, floor = max(sides[i], 0.0), min(sides[j], 0.0)
        room_i, room_j = ceiling - beta[i], beta[j] - floor
        move = min((top - residual[j]) / max(2.0 - 2.0 * row_i[j], 2e-7), room_i, room_j)
        beta[i] = ceiling if move == room_i else beta[i] + move
        beta[j] = floor if move == room_j else beta[j] - move
        no_growth[i], no_shrinking[i] = (_FAR if move == room_i else 0), 0
        no_growth[j], no_shrinking[j] = 0, (_FAR if move == room_j else 0)
        step = np.float32(move)
        for t in range(count):
            residual[t] -= step * (row_i[t] - row_j[t])


@kernel
def _row(matrix: Array, members: Array, rows: Array, fetched: Array, index: int) -> Array:
    """One row of the working set's kernel matrix, gathered when first needed."""
    row: Array = rows[index]
    if not fetched[index]:
        source = matrix[members[index]]
        for t in range(len(members)):
            row[t] = source[np.uint64(members[t])]
        fetched[index] = True
    return row
