import io
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

import sketchseek
from sketchseek import ConfigError, Layout, Vocabulary
from sketchseek.photo_index.building import building
from sketchseek.web import examples, limits, uploads
from sketchseek.web.access import required_token
from sketchseek.web.server import Server
from sketchseek_plugins.layouts.outlines import outlined
from tests.drawings import HOUSE, bitmap, ndjson, svg, write_photos
from tests.readers.test_photo_kinds import write_dng
from tests.web.support import TEXT, client, encoded, running

HOUSE_REGION = {"object": "house", "attributes": ["blue"], "box": [0.7, 0.3, 0.95, 0.6]}


@pytest.fixture(scope="module")
def api(site):
    with client(site.url) as session:
        yield session


@pytest.fixture(scope="module")
def index(site):
    return site.index


def paths(reply):
    return [photo["path"] for photo in reply.raise_for_status().json()["results"]]


def test_recognition_is_that_of_python(api, recognizer):
    timed = [[(x, y, 5) for x, y in stroke] for stroke in HOUSE]
    reply = api.post("recognize", json={"strokes": timed}).json()
    [expected] = recognizer.recognize(HOUSE, top=20)
    assert [(p["label"], p["score"]) for p in reply["predictions"]] == [
        (p.label, pytest.approx(p.score)) for p in expected.predictions
    ]
    known = [p.label for p in expected.predictions if p.label in ("car", "house", "tree")]
    assert reply["objects"] == known == [p["object"] for p in reply["predictions"] if p["object"]]


@pytest.mark.parametrize(
    ("name", "content", "strokes"),
    [("a.png", encoded(bitmap()), 0), ("../a.svg", svg(), 0), ("a.ndjson", ndjson(), 3)],
    ids=["png", "svg", "ndjson"],
)
def test_files_are_recognised(api, name, content, strokes):
    reply = api.post("recognize/file", params={"name": name}, content=content).json()
    assert (reply["predictions"][0]["label"], len(reply["strokes"] or [])) == ("house", strokes)


def test_every_search_is_that_of_python(api, index):
    top, photo = {"limit": 30}, index.search(TEXT).results[0]
    replies = [
        (api.post("search/text", json={"text": TEXT, **top}), {"text": TEXT}),
        (
            api.post("search/layout", json={"regions": [HOUSE_REGION], **top}),
            {"layout": {"regions": [HOUSE_REGION]}},
        ),
        (api.post("search/category", json={"category": "house", **top}), {"sketch": HOUSE}),
        (
            api.post("search/category", json={"category": "house", "strokes": HOUSE, **top}),
            {"sketch": HOUSE, "by_shape": True},
        ),
        (api.post("search/similar", json={"id": photo.id, **top}), {"image": photo.path}),
        (
            api.post("search/file", params=top, content=Path(photo.path).read_bytes()),
            {"image": photo.path},
        ),
    ]
    for reply, query in replies:
        hits = index.search(**query, top=30).results
        assert paths(reply) == [hit.path for hit in hits], query
        assert [one["partial"] for one in reply.json()["results"]] == [h.partial for h in hits]


@pytest.mark.parametrize(("strokes", "total"), [(None, 80), (HOUSE, 60)])
def test_pages_hold_each_photo_once(api, strokes, total):
    query = {"category": "house", "strokes": strokes, "limit": 50}
    pages = [api.post("search/category", json=query | {"offset": n}) for n in (0, 50, 100)]
    found = [path for page in pages for path in paths(page)]
    assert len(found) == len(set(found)) == pages[0].json()["total"] == total


def test_searches_take_filters_and_names(api, index):
    photo = index.search(TEXT).results[0]
    within = {"within": [str(Path(photo.path).parent)], "after": "2001", "sort": "date"}
    reply = api.post("search/text", json={"text": TEXT, **within})
    assert paths(reply) == [hit.path for hit in index.search(TEXT, top=24, **within).results]
    upload = {
        "params": {"name": "a.png", "before": "2001"},
        "content": Path(photo.path).read_bytes(),
    }
    assert api.post("search/file", **upload).json()["total"] == 0
    assert (
        "is no date" in api.post("search/text", json={"text": TEXT, "after": "x"}).json()["detail"]
    )
    assert api.post("understand", json={"text": "database-7"}).json()["problem"] is None
    named = api.post("search/text", json={"text": "database-7"}).json()
    assert (named["total"], Path(named["results"][0]["path"]).name) == (1, "<b>database-7.png")


def test_text_is_understood_as_layouts_that_obey_it(api):
    reply = api.post("understand", json={"text": TEXT}).json()
    assert (reply["understood"], len(reply["layouts"])) == ("red car left of yellow car", 8)
    for layout in reply["layouts"]:
        across = {one["attributes"][0]: one["box"][0] + one["box"][2] for one in layout}
        assert across["red"] < across["yellow"]
    assert "nearest: car" in api.post("understand", json={"text": "a caar"}).json()["problem"]


def test_outlines_paint_the_layout_back_with_its_holes():
    names, labels = Vocabulary(["sky", "grass", "sun"]), np.zeros((50, 50), int)
    labels[30:], labels[5:15, 10:20], labels[36:46, 30:40] = 1, 2, 0
    regions = outlined(Layout.from_labels(labels, names.objects, names))
    assert len(regions) == 4
    assert np.mean(Layout.from_regions(regions, names).labels() == labels) > 0.98


def test_photos_are_served_by_id_while_the_index_changes(scenes, scene_model, recognizer, tmp_path):
    folder = write_photos(tmp_path / "photos", scenes.database[:3])
    first, second, third = sorted(folder.iterdir())
    Image.open(first).resize((3000, 1500)).save(first, compress_level=1)
    sketchseek.index(folder, index=tmp_path / "index", model=scene_model)
    with running(index=tmp_path / "index", recognizer=recognizer) as url, client(url) as api:
        found = api.post("search/text", json={"text": "sky"}).json()["results"]
        ids = {Path(photo["path"]): photo["id"] for photo in found}
        odd_name = "caf\udce9.png" if sys.platform == "linux" else "caf.png"
        first.rename(folder / odd_name)
        second.unlink()
        sketchseek.index(folder, index=tmp_path / "index")
        third.write_text("no longer a photo")

        sizes = [
            Image.open(io.BytesIO(api.get(f"photos/{ids[first]}{kind}").content)).size
            for kind in ("", "/thumbnail")
        ]
        assert sizes == [(2048, 1024), (360, 180)]
        assert len(paths(api.post("search/text", json={"text": "sky"}))) == 2
        for unknown in (ids[second], third.name, "0"):
            assert api.get(f"photos/{unknown}").status_code == 404
        assert "is damaged" in api.get(f"photos/{ids[third]}").json()["detail"]
        shutil.rmtree(tmp_path / "index")
        assert "no index here" in api.post("search/text", json={"text": "sky"}).json()["detail"]


def test_a_model_without_layouts_still_searches_by_example(scenes, recognizer, tmp_path):
    photos, model = write_photos(tmp_path / "photos", scenes.database[:3]), tmp_path / "model"
    settings = {"featurizer": "pixels", "hasher": "lsh"}
    sketchseek.train("scene-gist", scenes, out=model, settings=settings)
    sketchseek.index(photos, index=tmp_path / "index", model=model)
    with running(index=tmp_path / "index", recognizer=recognizer) as url, client(url) as api:
        assert api.get("about").json()["index"]["forms"] == ["image", "sketch"]
        reply = api.post("search/file", content=(photos / "database-1.png").read_bytes())
        assert (Path(paths(reply)[0]).name, reply.json()["regions"]) == ("database-1.png", None)
        assert "and not text" in api.post("search/text", json={"text": "sky"}).json()["detail"]


def test_many_clients_get_their_own_answers(api, index):
    texts = [f"a {paint} {thing}" for paint in ("red", "blue") for thing in ("car", "house")] * 4
    with ThreadPoolExecutor(len(texts)) as pool:
        replies = list(pool.map(lambda text: api.post("search/text", json={"text": text}), texts))
    for text, reply in zip(texts, replies, strict=True):
        assert paths(reply) == [hit.path for hit in index.search(text, top=24).results]


def test_a_drawing_that_is_sent_again_with_changes_replaces_the_first(api, site):
    for category, strokes in (("tent", HOUSE), ("tent", HOUSE), ("kite", HOUSE[:2])):
        drawing = {"category": category, "strokes": strokes, "key": "0123abcd"}
        api.post("collection/drawings", json=drawing).raise_for_status()
    files = site.drawings.rglob("*-0123abcd.ndjson")
    folders = sorted(file.parent.relative_to(site.drawings).as_posix() for file in files)
    assert folders == [".set-aside/tent", "kite"]


def test_collected_drawings_train_and_those_set_aside_do_not(recognizer, doodles, tmp_path):
    with running(recognizer=recognizer, collect=tmp_path / "new") as url, client(url) as api:
        for sketch, label in zip(doodles.sketches[:36:4], doodles.labels[:36:4], strict=True):
            drawing = {"category": label, "strokes": [s.tolist() for s in sketch.strokes]}
            last = api.post("collection/drawings", json=drawing).raise_for_status().json()["id"]

        def trained_labels(aside):
            verdict = {"category": "clock", "set_aside": aside}
            api.put(f"collection/drawings/{last}", json=verdict).raise_for_status()
            data = sketchseek.create("dataset", "sketch-folder", path=tmp_path / "new").load()
            return list(data.labels)

        assert trained_labels(True) == trained_labels(True) == [*doodles.labels[:32:4]]
        listed = api.get("collection/drawings", params={"category": "clock"}).json()["drawings"]
        assert [drawing["set_aside"] for drawing in listed] == [True, False, False]
        assert api.get("collection").json()["counts"]["clock"] == 2
        assert trained_labels(False) == [*doodles.labels[:36:4]]
        model = sketchseek.train("sketch-pixels", tmp_path / "new")
        assert model.categories == ["boat", "car", "clock"]

        (tmp_path / "new" / "clock" / f"{last}.ndjson").write_text("{")
        listed = api.get("collection/drawings", params={"category": "clock"}).json()["drawings"]
        assert [drawing["strokes"] is None for drawing in listed] == [True, False, False]
        missing = api.put("collection/drawings/7", json={"category": "car", "set_aside": True})
        assert missing.status_code == 404


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", ".hidden", "", "nul", "x" * 61, " "])
def test_a_category_is_only_ever_a_plain_folder_name(api, site, name):
    before = sorted(site.drawings.parent.rglob("*"))
    reply = api.post("collection/drawings", json={"category": name, "strokes": HOUSE})
    assert "cannot name a category's folder" in reply.json()["detail"]
    assert sorted(site.drawings.parent.rglob("*")) == before


BAD_REQUESTS = {
    "must be a JSON object": ("recognize", []),
    "there is no POST /api/find;": ("find", {}),
    "give a text, one of": ("search", {"strokes": HOUSE, "photo": "0"}),
    "no longer has the uploaded photo": ("search", {"upload": "0"}),
    "at least 1 item": ("recognize", {"strokes": []}),
    "at most 1000 items": ("recognize", {"strokes": [[[0, 0]]] * (limits.MAX_STROKES + 1)}),
    "the limit is 50,000": ("recognize", {"strokes": [[[0, 0]] * (limits.MAX_POINTS + 1)]}),
    "finite number": ("recognize", {"strokes": [[[0, float("nan")]]]}),
    "the limit is 2,000,000": ("search/text", {"text": "a" * limits.MAX_JSON_BYTES}),
    "body.text: Input should be a valid string": ("search", {"text": "\ud83d", "strokes": HOUSE}),
    "body.top: Extra inputs": ("search/text", {"text": "car", "top": 3}),
    "body.limit": ("search/text", {"text": "car", "limit": limits.MAX_PAGE + 1}),
    "unknown word 'zebra'": ("search/text", {"text": "a zebra"}),
    "no object for 'fish'": ("search/category", {"category": "fish"}),
    "region 1: unknown object": ("search/layout", {"regions": [HOUSE_REGION | {"object": "x"}]}),
    "no photo of the index": ("search/similar", {"id": "database-0.png"}),
}


@pytest.mark.parametrize("cause", BAD_REQUESTS)
def test_a_bad_request_is_refused_with_its_cause(api, cause):
    path, body = BAD_REQUESTS[cause]
    reply = api.post(path, content=json.dumps(body), headers={"content-type": "application/json"})
    assert reply.is_client_error
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("path", "name", "content", "cause"),
    [
        ("search", "notes.txt", b"words", "notes.txt: is damaged, or is not a picture"),
        ("search", "big.pgm", b"P5 9000 9000 255 ", "81,000,000 pixels; the limit is 64,000,000"),
        ("recognize", "a.png", b"", "a.png: is empty"),
        ("recognize", "a.ndjson", f"{ndjson()}\n{ndjson()}".encode(), "must hold one drawing"),
    ],
    ids=["text", "pixels", "empty", "several"],
)
def test_a_bad_upload_is_refused_with_its_cause(api, path, name, content, cause):
    reply = api.post(f"{path}/file", params={"name": name}, content=content)
    assert (reply.status_code, cause in reply.json()["detail"]) == (400, True), reply.text


def test_a_raw_upload_has_the_same_limit_as_any_other(api, tmp_path, monkeypatch):
    def upload(preview=None):
        content = write_dng(tmp_path / "a.dng", preview).read_bytes()
        return api.post("uploads/file", params={"name": "a.dng"}, content=content)

    assert upload().is_success
    monkeypatch.setattr(uploads, "MAX_UPLOAD_PIXELS", 20_000)
    assert "has 24,576 pixels; the limit is 20,000" in upload().json()["detail"]


def test_later_uploads_push_out_the_oldest(api, monkeypatch):
    monkeypatch.setattr(examples, "MAX_EXAMPLE_BYTES", 2 * 3 * 50**2)
    contents = [encoded(Image.new("RGB", (50, 50), colour)) for colour in ("red", "blue", "tan")]
    ids = [api.post("uploads/file", content=content).json()["id"] for content in contents]
    assert [api.get(f"uploads/{name}").status_code for name in ids] == [404, 200, 200]


def test_nothing_served_holds_a_photos_metadata(scene_model, recognizer, tmp_path):
    exif, photo = Image.Exif(), tmp_path / "photos" / "é.jpg"
    exif.update({0x010F: "Secret", 0x0112: 6})
    photo.parent.mkdir()
    Image.new("RGB", (2400, 1200), "skyblue").save(
        photo, exif=exif, comment="Secret", xmp=b"Secret"
    )
    sketchseek.index(photo.parent, index=tmp_path / "index", model=scene_model)
    with running(index=tmp_path / "index", recognizer=recognizer) as url, client(url) as api:
        [found] = api.post("search", json={"text": "sky"}).json()["results"]
        upload = api.post("uploads/file", content=photo.read_bytes()).json()["id"]
        kinds = [f"photos/{found['id']}{kind}" for kind in ("/full", "", "/thumbnail")]
        full, *_ = replies = [api.get(path) for path in (*kinds, f"uploads/{upload}")]
    for reply in replies:
        assert not Image.open(io.BytesIO(reply.content)).getexif()
        assert b"Secret" not in reply.content
    assert Image.open(io.BytesIO(full.content)).size == (1200, 2400)
    assert full.headers["content-disposition"].endswith("%C3%A9.jpg")


def test_a_run_of_index_tells_its_progress(scenes, scene_model, tmp_path, monkeypatch):
    seen, index = [], tmp_path / "index"

    @contextmanager
    def watching(*_):
        yield lambda _=1: seen.append(building(index))

    monkeypatch.setattr("sketchseek.photo_index.updating.progress", watching)
    photos = write_photos(tmp_path / "photos", scenes.database[:3])
    sketchseek.index(photos, index=index, model=scene_model, jobs=1)
    assert {(one.done, one.total) for one in seen if one} == {(0, 3), (1, 3), (2, 3)}
    assert building(index) is None


def test_a_writer_that_was_killed_is_not_shown_as_building(tmp_path):
    code = (
        "import os, pathlib, sys; from sketchseek.photo_index.building import publishing\n"
        "with publishing(pathlib.Path(sys.argv[1]), 9, id): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert (len(list(tmp_path.iterdir())), building(tmp_path)) == (1, None)


def test_folders_are_offered_by_any_part_of_their_path(api, library):
    folders = [str(library / "photos"), str(library / "photos" / "trip")]
    assert api.get("folders").json()["folders"] == folders
    assert api.get("folders", params={"like": "TRI"}).json()["folders"] == folders[1:]


def test_a_large_upload_is_refused_before_it_is_sent(api):
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=10) as link:
        link.sendall(
            b"POST /api/search/file HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
            % (limits.MAX_UPLOAD_BYTES + 1)
        )
        assert link.recv(12) == b"HTTP/1.1 413"
    assert api.post("search/file", content=iter([b"of unknown length"])).status_code == 411


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(api, headers, status):
    reply = api.get("about", headers=headers)
    assert reply.status_code == status
    assert "default-src 'self'" in reply.headers["content-security-policy"]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root, on Linux")
@pytest.mark.parametrize(("user", "status"), [(0, b"200"), (65534, b"403")])
def test_other_users_of_the_machine_are_refused(api, user, status):
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=30) as link:
        os.fchown(link.fileno(), user, -1)
        link.sendall(b"GET /api/about HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert link.recv(12).endswith(status)


def test_only_loopback_goes_without_a_token():
    assert required_token("127.0.0.1", None) is required_token("::1", None) is None
    made = {required_token(address, None) for address in ("0.0.0.0", "::", "192.0.2.1")}
    assert len(made) == 3
    assert min(map(len, made)) >= 32
    with pytest.raises(ConfigError, match="at least 16"):
        required_token("127.0.0.1", "short")


def test_the_command_serves_behind_its_token(model_path):
    token = "a-long+enough&token"
    command = [sys.executable, "-m", "sketchseek", "serve", "--port=0", "--recognizer", model_path]
    environment = os.environ | {"SKETCHSEEK_TOKEN": token}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stdout.readline().strip()
            assert urlsplit(url).hostname == "127.0.0.1"
            with client(url) as api:
                assert api.get(api.base_url.join("/")).status_code == 401
                assert api.get("about", headers={"authorization": "Bearer no"}).status_code == 401
                about = api.get("about", headers={"authorization": f"Bearer {token}"}).json()
                assert (about["index"], about["collects"]) == (None, False)
                page = api.get(url, follow_redirects=True)
                assert (page.url.query, "main.js" in page.text) == (b"", True)
                assert api.post("recognize", json={"strokes": HOUSE}).is_success
        finally:
            process.terminate()


def test_a_bad_start_says_why(api, recognizer, tmp_path, cli):
    assert "Choose another --host or --port" in cli("serve", "--port", api.base_url.port).stderr
    with pytest.raises(sketchseek.PhotoIndexError, match="no index here"):
        Server(recognizer=recognizer, index=tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(ConfigError, match="not a writable folder"):
        Server(recognizer=recognizer, collect=tmp_path / "file")


def test_the_manual_lists_every_operation(api):
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text("utf-8")
    for path, operations in api.get("openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            assert f"`{method.upper()} {path}`" in manual
            assert operation["description"]
