import sketchseek
from sketchseek.testing import check


def test_it_conforms():
    check("featurizer", sketchseek.create("featurizer", "hog"))


def test_it_recognises_doodles():
    results = sketchseek.run("hog", settings={"pictures": []}, cache=False)
    assert results.value("sketch-hog", "accuracy") > 0.7
