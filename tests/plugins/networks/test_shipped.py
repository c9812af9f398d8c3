"""scene-open on its real checkpoints, which are downloaded if need be."""

import zipfile

from PIL import Image, ImageOps

import sketchseek

from .recording import run_recorded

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
