import numpy as np
import pytest

from sketchseek import Relation, Spatial, TextQuery, Thing, Vocabulary, create
from sketchseek_plugins.representations.semantic.decoding import CodeDecoder

NAMES, SIDE = Vocabulary(["bird", "kite", "sky"]), 6
HASHERS = {"itq": {"bits": 128, "whitening": 0.4}, "pq": {"bits": 64, "components": 24}}


@pytest.fixture(scope="module", params=HASHERS)
def decoded(request):
    """A third of the photos have a faint bird, and a third a faint kite, under much sky."""
    rng = np.random.default_rng(0)
    held, sides = rng.random((900, 3)) < [1 / 3, 1 / 3, 1], rng.integers(2, size=(900, 3))
    masks = np.zeros((900, 3, SIDE, 2, SIDE // 2), np.float32)
    masks[np.arange(900)[:, None], np.arange(3), :, sides] = 0.3 * held[..., None, None]
    masks[:, 2] = rng.random((900, SIDE, 1, 1))
    masks = masks.reshape(900, 3, -1)
    vectors = masks.reshape(900, -1)
    hasher = create("hasher", request.param, **HASHERS[request.param]).fit({"image": vectors[:600]})
    codes = hasher.encode(vectors)
    decoder = CodeDecoder.fit(hasher, codes[:600], masks[:600], held[:600])
    return hasher, decoder, codes[600:], held[600:], sides[600:]


@pytest.mark.parametrize(("left", "right"), [(0, 1), (1, 0)])
def test_codes_alone_tell_what_is_there_and_on_which_side(decoded, left, right):
    hasher, decoder, codes, held, sides = decoded
    text = TextQuery((Thing("bird"), Thing("kite")), (Relation(Spatial.LEFT_OF, left, right),))
    wanted = np.repeat(np.float32([[1], [1], [0]]), SIDE**2, axis=1)
    relevant = held.all(axis=1) & (sides[:, left] < sides[:, right])
    best = np.argsort(-decoder.chances(hasher, text, NAMES, wanted, codes))[: relevant.sum()]
    assert relevant.sum() >= 4
    assert relevant[best].mean() >= 0.8


def test_the_probe_is_nearest_to_the_photos_that_hold_the_object(decoded):
    hasher, decoder, codes, held, _ = decoded
    probe = decoder.probe(hasher, np.repeat(np.float32([[1], [0], [0]]), SIDE**2, axis=1))
    if hasher.distance == "hamming":
        distances = np.bitwise_count(codes ^ probe).sum(axis=1)
    else:
        distances = probe[np.arange(len(probe)), codes].sum(axis=1)
    assert held[np.argsort(distances)[:50], 0].mean() >= 0.9
