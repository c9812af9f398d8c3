import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_rand_score

from sketchseek import create
from sketchseek_plugins.analysis.tsne import affinities
from tests.analysis.test_analysis import blobs


@pytest.mark.parametrize("sizes", [[80], [50, 30], [35, 25, 20]])
def test_mean_shift_finds_groups_of_unlike_spread(sizes):
    points, groups = blobs(sizes, [1, 0.2, 0.5])
    found = create("clusterer", "mean-shift", neighbours=12).fit_predict(points)
    assert adjusted_rand_score(groups, found) == 1


def test_maps_are_as_good_as_scikit_learns():
    points, _ = blobs([40, 30, 30], [1, 2, 3], length=8)
    joint = affinities(points, 15)
    peer = TSNE(perplexity=15, method="exact", random_state=0).fit(points)

    def divergence(places):
        likeness = 1 / (1 + pdist(places, "sqeuclidean"))
        return entropy(squareform(joint, checks=False), likeness)

    assert divergence(peer.embedding_) == pytest.approx(peer.kl_divergence_, rel=0.01)
    assert (
        divergence(create("projection", "tsne").fit_transform(points)) < 1.15 * peer.kl_divergence_
    )
