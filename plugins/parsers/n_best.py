"""N-best decoding with non-maximum suppression (Park and Ramanan 2011).

Each of several things takes one of its candidates. Two choices overlap if every thing's two
candidates are near each other. The decoder gives the best choice, then the best that does not
overlap it, and so on, by splitting the choices that are left into boxes and solving each.
"""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from sketchseek import Array, kernel

FORBIDDEN = np.float32(-1e9)
_SWEEPS = 2
_MAX_BACKTRACKS = 2000


def n_best(unary: Array, pairwise: Array, near: Array) -> Iterator[tuple[float, Array]]:
    """Scores and choices, best first.

    ``unary`` is ``(things, candidates)``, ``pairwise`` is ``(things, things, candidates,
    candidates)`` with ``FORBIDDEN`` for broken constraints, and ``near`` is ``(things, candidates,
    candidates)``. The order is exact for two things; with more, the graph has loops and the order
    is approximate, but no constraint is ever broken.
    """
    things, ticket = np.arange(len(unary)), count()
    given = np.empty((0, len(unary)), np.int64)
    # A box waits with its parent's score, a bound on its own, and is solved only if it comes up.
    queue: list[tuple[float, int, Array, Array | None]] = []
    queue.append((-np.inf, next(ticket), np.ones(unary.shape, np.bool_), None))
    while queue:
        cost, _, allowed, choice = heapq.heappop(queue)
        if choice is None:
            score, choice = _decode(np.where(allowed, unary, FORBIDDEN), pairwise)
            if score > FORBIDDEN / 2:
                heapq.heappush(queue, (-score, next(ticket), allowed, choice))
            continue
        overlapped = given[near[things, given, choice].all(axis=1)]
        if len(overlapped):
            choice = overlapped[0]
        else:
            given = np.vstack([given, choice])
            yield -cost, choice
        for thing, close in enumerate(near[things, choice]):
            apart = allowed.copy()
            apart[thing] &= ~close
            if apart[thing].any():
                heapq.heappush(queue, (cost, next(ticket), apart, None))
            allowed[thing] &= close


@kernel
def _decode(own: Array, pairwise: Array) -> tuple[float, Array]:
    """Max-product messages, then one thing at a time, backing up where that leads nowhere."""
    things, candidates = own.shape
    messages = np.zeros((things, things, candidates), np.float32)
    belief = np.empty(candidates, np.float32)
    for sweep in range(2 * _SWEEPS - 1 if things > 2 else 1):
        for step in range(things):
            sender = step if sweep % 2 else things - 1 - step
            for receiver in range(sender + 1, things) if sweep % 2 else range(sender):
                _send(own, pairwise, messages, sender, receiver, belief)

    choice, beliefs = np.zeros(things, np.int64), np.empty((things, candidates), np.float32)
    thing, is_fresh, backtracks = 0, True, 0
    while thing < things:
        row = beliefs[thing]
        if is_fresh:
            for state in range(candidates):
                row[state] = own[thing, state]
                for other in range(thing):
                    row[state] += pairwise[other, thing, choice[other], state]
                for other in range(thing + 1, things):
                    row[state] += messages[other, thing, state]
        best = 0
        for state in range(candidates):
            best = state if row[state] > row[best] else best
        is_fresh = row[best] > FORBIDDEN / 2
        if is_fresh:
            choice[thing], row[best] = best, FORBIDDEN
            thing += 1
        elif thing == 0 or backtracks == _MAX_BACKTRACKS:
            return float(FORBIDDEN), choice
        else:
            thing, backtracks = thing - 1, backtracks + 1
    score = 0.0
    for thing in range(things):
        score += own[thing, choice[thing]]
        for other in range(thing):
            score += pairwise[other, thing, choice[other], choice[thing]]
    return score, choice


@kernel
def _send(
    own: Array, pairwise: Array, messages: Array, sender: int, to: int, belief: Array
) -> None:
    for state in range(len(belief)):
        belief[state] = own[sender, state]
    for other in range(len(own)):
        if other != sender and other != to:
            for state in range(len(belief)):
                belief[state] += messages[other, sender, state]
    message = messages[sender, to]
    message[:] = FORBIDDEN
    for state in range(len(belief)):
        if belief[state] > FORBIDDEN / 2:
            row, lead = pairwise[sender, to, state], belief[state]
            for theirs in range(len(message)):
                message[theirs] = max(message[theirs], lead + row[theirs])
    top = FORBIDDEN / np.float32(4)
    for theirs in range(len(message)):
        top = max(top, message[theirs])
    for theirs in range(len(message)):
        message[theirs] -= top
