"""scene-open on its real checkpoints, which are downloaded if need be."""

import zipfile
from pathlib import Path

from PIL import Image, ImageOps

import sketchseek

from .recording import run_recorded

ROOT = Path(__file__).parents[3]
INDEX_AND_SEARCH = """
import pathlib, sketchseek
photos, index = sys.argv[1:]
sketchseek.index(photos, index=index)
sides = "a toilet left of a sink", "a toilet right of a sink"
for text in (*sides, "eine Küche", "a walrus", "sky"):
    hits = sketchseek.search(text, index=index, names=False).results
    print([pathlib.Path(hit.path).stem for hit in hits if not hit.partial])
"""


def test_it_finds_what_is_asked_and_nothing_leaves_the_machine(real_data, tmp_path):
    for kind, name in (("encoder", "siglip"), ("detector", "owlvit")):
        sketchseek.create(kind, name).fetch()
    (photos := tmp_path / "photos").mkdir()
    with zipfile.ZipFile(real_data / "coco-sample.zip") as archive:
        for name, number in (("bathroom", 111076), ("kitchen", 5802)):
            [member] = [one for one in archive.namelist() if one.endswith(f"{number:012}.jpg")]
            (photos / f"{name}.jpg").write_bytes(archive.read(member))
    ImageOps.mirror(Image.open(photos / "bathroom.jpg")).save(photos / "mirrored.png")
    Image.new("RGB", (64, 64), "grey").save(photos / "flat.png")
    found = run_recorded(INDEX_AND_SEARCH, photos, tmp_path / "index").splitlines()[:5]
    assert found == ["['bathroom']", "['mirrored']", "['kitchen']", "[]", "[]"]


def test_sketch_best_answers_drawings_in_other_styles(real_data):
    doodles = sketchseek.create(
        "dataset", "quickdraw", categories=["guitar", "headphones"], limit=6
    )
    icon = real_data / "formats" / "svg-lucide" / "bike.svg"
    answers = sketchseek.Recognizer.load("sketch-best").recognize(icon, *doodles.load().sketches)
    assert [one.doubt for one in answers] == [None] * 13


def test_sketch_best_names_a_drawing_at_once_and_is_taught_another(real_data, doodles):
    model, umbrella = sketchseek.Recognizer.load("sketch-best"), ROOT / "examples" / "umbrella.svg"
    stars = doodles.subset(doodles.labels == "star")
    answers = model.teach(stars.subset([0, 1, 2])).recognize(umbrella, *stars.sketches[3:5])
    assert [(one.label, one.sure) for one in answers] == [("umbrella", True), *[("star", True)] * 2]
