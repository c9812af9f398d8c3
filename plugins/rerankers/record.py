"""The per-photo record of the verification reranker: 1,014 bytes of regions and coarse maps."""

import numpy as np

from sketchseek import Array, coverage, kernel

from ..layouts.regions import Regions

MAP_SIDE, MAPS, REGIONS, ATTRIBUTES = 10, 12, 26, 3

#: Unused slots have a confidence of 0. Places, confidences and shares are scaled to 0..255.
REGION = np.dtype(
    [
        ("object", "<u2"),
        ("confidence", "u1"),
        ("place", "u1", 6),
        ("attributes", "u1", ATTRIBUTES),
        ("shares", "u1", ATTRIBUTES),
    ]
)
#: Two cells to a byte, each the square root of its cover in 15 steps.
MAP = np.dtype([("channel", "<u2"), ("cells", "u1", MAP_SIDE**2 // 2)])
RECORD = np.dtype([("regions", REGION, REGIONS), ("maps", MAP, MAPS)])


def pack(regions: Regions, confidences: Array, masks: Array) -> Array:
    """Keep the first regions, and the masks that cover the most."""
    record = np.zeros(1, RECORD)
    slots, kept = (
        record["regions"][0, : len(regions)],
        regions.subset(np.arange(len(regions))[:REGIONS]),
    )
    strongest = np.argsort(-kept.attributes[:, :256], axis=1, kind="stable")[:, :ATTRIBUTES]
    slots["object"] = kept.objects
    # The square root leaves more steps for the faint evidence of rare objects.
    slots["confidence"] = np.ceil(255 * np.sqrt(confidences[:REGIONS]))
    slots["place"] = np.rint(255 * kept.places)
    slots["attributes"][:, : strongest.shape[1]] = strongest
    shares = np.take_along_axis(kept.attributes, strongest, axis=1)
    slots["shares"][:, : strongest.shape[1]] = np.rint(255 * np.minimum(shares, 1))

    cells = coarse(masks)
    channels = np.argsort(-cells.sum(axis=1), kind="stable")[:MAPS]
    steps = np.rint(15 * np.sqrt(np.clip(cells[channels], 0, 1))).astype(np.uint8)
    maps = record["maps"][0, : len(channels)]
    maps["channel"], maps["cells"] = channels, steps[:, ::2] | steps[:, 1::2] << 4
    return record.view(np.uint8)


def unpack(records: Array) -> Array:
    return np.ascontiguousarray(records).view(RECORD)[:, 0]


def coarse(masks: Array) -> Array:
    return coverage(masks, MAP_SIDE).reshape(len(masks), -1)


def confidences_of(regions: Array) -> Array:
    return np.asarray((regions["confidence"] / 255) ** 2)


def shares_of(regions: Array, attribute: int) -> Array:
    return np.asarray(((regions["attributes"] == attribute) * regions["shares"]).max(axis=-1) / 255)


def compare_maps(maps: Array, query: Array) -> Array:
    """For each photo's maps p: ``q · p``, ``p · p`` and ``Σ p``, as shares of the photo."""
    return _compare(
        np.ascontiguousarray(maps["channel"]), np.ascontiguousarray(maps["cells"]), query
    )


@kernel
def _compare(channels: Array, cells: Array, query: Array) -> Array:
    sums = np.empty((3, len(cells)))
    scale = np.float32(1 / 225)
    for photo in range(len(cells)):
        product = energy = mass = np.float32(0)
        for slot in range(cells.shape[1]):
            wanted = query[channels[photo, slot]]
            for pair in range(cells.shape[2]):
                low, high = (
                    np.float32(cells[photo, slot, pair] & 15),
                    np.float32(cells[photo, slot, pair] >> 4),
                )
                low, high = low * low * scale, high * high * scale
                product += low * wanted[2 * pair] + high * wanted[2 * pair + 1]
                energy += low * low + high * high
                mass += low + high
        sums[0, photo], sums[1, photo], sums[2, photo] = product, energy, mass
    return sums / MAP_SIDE**2
