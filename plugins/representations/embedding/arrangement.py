"""Give each thing of a query a box of its own, so that the relations between them hold."""

import numpy as np

from sketchseek import Array, kernel

from ...layouts.relations import relation_margin

#: The kind of a rule that puts its first slot between the other two.
BETWEEN = -1
#: Centres this far apart, as a share of the photo, are as likely to be "left of" as not.
GAP, SOFTNESS = 0.09, 0.03

_CHOICES, _MOST_STEPS = 8, 3000
# Other ways count where there are rules, unless their log probability is this far behind the best.
_BEHIND = 3.0


@kernel
def arrange(chances: Array, boxes: Array, rules: Array) -> tuple[Array, Array, Array]:
    """The likeliest way to fill slots with different boxes, by branch and bound.

    ``chances`` is ``(photos, slots, boxes)``, and a rule is a kind and three slots. It gives each
    photo's log probability, the box of each slot, and the probability that any way is right.
    """
    photos, slots, count = chances.shape
    totals, chosen = np.full(photos, -1e4), np.zeros((photos, slots), np.int64)
    misses, behind = np.zeros(photos), _BEHIND * (len(rules) > 0)
    width = min(max(_CHOICES, slots), count)
    options, logs = np.empty((slots, width), np.int64), np.empty((slots, width))
    tried, picks = np.empty(slots, np.int64), np.empty(slots, np.int64)
    sums, bounds = np.zeros(slots + 1), np.zeros(slots + 1)
    left, places = np.empty(count, np.float32), np.empty((count, 6), np.float32)
    for photo in range(photos):
        for box in range(count):
            for axis in range(4):
                places[box, axis] = boxes[photo, box, axis]
            for axis in range(2):
                places[box, 4 + axis] = (places[box, axis] + places[box, axis + 2]) / 2
        for slot in range(slots - 1, -1, -1):
            for box in range(count):
                left[box] = chances[photo, slot, box]
            for option in range(width):
                best = options[slot, option] = left.argmax()
                logs[slot, option], left[best] = np.log(left[best] + 1e-20), -1
            bounds[slot] = bounds[slot + 1] + logs[slot, 0]
        slot, steps, tried[0] = 0, 0, 0
        while slot >= 0 and steps < _MOST_STEPS:
            option, steps = tried[slot], steps + 1
            if (
                option == width
                or sums[slot] + logs[slot, option] + bounds[slot + 1] <= totals[photo] - behind
            ):
                slot -= 1
                continue
            tried[slot] += 1
            picks[slot] = options[slot, option]
            if _is_taken(picks, slot):
                continue
            total = sums[slot] + logs[slot, option]
            for rule in rules:
                if max(rule[1], rule[2], rule[3]) == slot:
                    total += np.log(holds(rule, places, picks) + 1e-4)
            if slot + 1 < slots:
                slot += 1
                sums[slot], tried[slot] = total, 0
                continue
            misses[photo] += np.log1p(-min(np.exp(total), 1 - 1e-9))
            if total > totals[photo]:
                totals[photo] = total
                for filled in range(slots):
                    chosen[photo, filled] = picks[filled]
    return totals, chosen, -np.expm1(misses)


@kernel
def _is_taken(picks: Array, slot: int) -> bool:
    found = False
    for earlier in range(slot):
        found |= picks[earlier] == picks[slot]
    return found


@kernel
def holds(rule: Array, places: Array, picks: Array) -> float:
    """How likely a rule is to hold. A place is a box and then its centre."""
    first, second, third = places[picks[rule[1]]], places[picks[rule[2]]], places[picks[rule[3]]]
    if rule[0] != BETWEEN:
        margin = relation_margin(rule[0], first, second, GAP)
    else:
        margin = -1.0
        for axis in (4, 5):
            low, high = min(second[axis], third[axis]), max(second[axis], third[axis])
            margin = max(margin, min(first[axis] - low, high - first[axis]) - GAP)
    return float(1 / (1 + np.exp(-margin / SOFTNESS)))
