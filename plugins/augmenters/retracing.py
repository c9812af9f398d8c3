"""Guess the strokes of a sketch that was traced from a bitmap."""

import numpy as np

from sketchseek import Array, Sketch, kernel

# Shares of the drawing's longer side: how finely ink is kept, and how far the pen moves at once.
_GRAIN, _STEP = 1 / 128, 0.03
# The cosine of the sharpest turn within a stroke.
_SHARPEST = -0.2


def strokes_of(sketch: Sketch) -> list[Array]:
    """Its own strokes, or else a pen's walks along its lines.

    Those come longest first, as people draw outlines before details (Eitz 2012, Fig. 3).
    """
    if sketch.strokes is not None:
        return sketch.strokes
    points = sketch.points / max(2.0 * np.abs(sketch.points).max(), 1)
    points = points[np.unique(np.rint(points / _GRAIN) @ (1, 1j), return_index=True)[1]]
    points = points[np.argsort(-np.hypot(*points.T), kind="stable")]
    is_free, strokes = np.ones(len(points), np.bool_), []
    while is_free.any():
        start = int(is_free.argmax())
        forth = _walk(points, is_free, start, np.zeros(2))
        heading = points[start] - points[forth[:2][-1]]
        back = _walk(points, is_free, start, heading)
        strokes.append(points[np.concatenate([back[:0:-1], forth])])
    return sorted(strokes, key=len, reverse=True)


@kernel
def _walk(points: Array, is_free: Array, start: int, heading: Array) -> Array:
    """Go as straight as the free ink allows, and use up what is passed."""
    path, here, ahead_x, ahead_y = [start], start, heading[0], heading[1]
    while True:
        best, best_merit = -1, 0.0
        ahead = np.sqrt(ahead_x**2 + ahead_y**2) + 1e-12
        for other in range(len(points)):
            dx, dy = points[other, 0] - points[here, 0], points[other, 1] - points[here, 1]
            if is_free[other] and dx * dx + dy * dy < (1.6 * _STEP) ** 2:
                distance = np.sqrt(dx * dx + dy * dy)
                if distance < 0.55 * _STEP:
                    is_free[other] = False
                    continue
                cosine = (dx * ahead_x + dy * ahead_y) / (distance * ahead)
                merit = cosine - 0.3 * abs(distance / _STEP - 0.8)
                if cosine > _SHARPEST and (best < 0 or merit > best_merit):
                    best, best_merit = other, merit
        if best < 0:
            return np.array(path)
        ahead_x, ahead_y = points[best, 0] - points[here, 0], points[best, 1] - points[here, 1]
        here = best
        path.append(here)
