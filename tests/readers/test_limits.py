"""Input past a limit is refused, and large input within it is read, in little time and memory."""

import base64
import io
import json
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from sketchseek import InputError, download
from tests.drawings import ndjson, svg

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

# Runs each expression in a child that may take 250 MB more than its imports, and 3 s of CPU.
CAPPED = """
import json, os, resource, sys, warnings
from pathlib import Path
import psutil, resvg_py
from sketchseek import *
from sketchseek.config.yaml_reader import read_setting, read_yaml
from sketchseek.readers.layouts import read_layout
warnings.simplefilter("error")
names, text = Vocabulary(["car"]), create("converter", "text2semantic")
first = lambda path, limit: len(list(read_sketch_file(Source(path).files[0], limit)))
first("warm.npy", 1)
for expression in json.loads(sys.argv[1]):
    if os.fork() == 0:
        in_use = psutil.Process().memory_info().vms
        resource.setrlimit(resource.RLIMIT_AS, (in_use + 250 * 2**20, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
        try:
            outcome = f"gave {eval(expression)}"
        except Exception as error:
            outcome = f"{'refused' if isinstance(error, SketchseekError) else repr(error)}: {error}"
        print(json.dumps([expression, outcome[:500]]), flush=True)
        os._exit(0)
    os.wait()
"""
REFUSED = {
    "read_photo(File.at('vast.png'))": "vast.png: has more than the limit of 250,000,000 pixels",
    "read_sketches('vast.png')": "250,000,000 pixels",
    "read_sketches('embedded.svg')": "embedded picture: has more than the limit",
    "read_sketches('long.svg')": "the limit is 20,000,000",
    "read_sketches('many.svg')": "limit of 50,000 elements",
    "read_sketches('uses.svg')": "limit of 50,000 elements",
    "read_sketches('deep.svg')": "limit of 200",
    "read_sketches('entities.svg')": "amplification",
    "read_sketches('long.png')": "the limit is 2,147,483,648",
    "read_sketches('long.ndjson')": "long.ndjson:1: is longer than the limit",
    "read_sketches('points.ndjson')": "the limit is 200,000",
    "read_sketches('bomb.zip')": "the limit is 200 times its own size",
    "read_yaml(Path('long.yaml'))": "the limit is 1,000,000",
    "read_yaml(Path('many.yaml'))": "limit of 20,000 values",
    "read_yaml(Path('aliases.yaml'))": "limit of 20,000 values",
    "read_yaml(Path('deep.yaml'))": "32 levels",
    "read_setting('a.' * 9999 + 'a=1')": "32 levels",
    "read_layout(File.at('long.json'), [])": "the limit is 10,000,000",
    "read_layout(File.at('many.json'), [])": "to 1,000 regions",
    "read_layout(File.at('deep.json'), [])": "deep.json: is not valid JSON",
    "text.parse('car ' * 10**6, names)": "the limit is 1,000",
    "text.parse('9' * 900 + ' cars', names)": "limit of 16 objects",
}
READ = {
    "read_photo(File.at('100mp.jpg')).shape": "(542, 723, 3)",
    "first('huge.ndjson', 3)": "3",
    "first('huge.npy', 3)": "3",
    "first('huge.bin', 3)": "3",
    "len(read_sketches('filter.svg'))": "1",
}


def png_header(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">2I5B", side, side, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


def tenfold(template, item):
    return "".join(template.format(n + 1, item.format(n) * 10) for n in range(9))


def write_inputs(folder):
    picture = base64.b64encode(png_header(30_000)).decode()
    uses = tenfold('<g id="a{}">{}</g>', '<use href="#a{}"/>')
    entities = tenfold('<!ENTITY a{} "{}">', "&a{};")
    blur = '<filter id="f"><feMorphology radius="90"/></filter><style>g{filter:url(#f)}</style>'
    bitmaps = io.BytesIO()
    np.save(bitmaps, np.tile(np.eye(28, dtype=np.uint8).ravel() * 255, (3, 1)))
    contents = {
        "vast.png": png_header(16_000),
        "embedded.svg": svg(extra=f'<image href="data:image/png;base64,{picture}"/>'),
        "many.svg": svg(extra="<g/>" * 4_000_000),
        "uses.svg": svg(extra=f'<path id="a0" d="M0 0L9 9"/>{uses}'),
        "deep.svg": svg(extra="<g>" * 10**5 + "</g>" * 10**5),
        "entities.svg": f'<!DOCTYPE svg [<!ENTITY a0 "ha">{entities}]>{svg(extra="&a9;")}',
        "filter.svg": svg(extra=blur),
        "points.ndjson": ndjson([np.zeros((200_001, 2), int)]),
        "many.yaml": "a: [" + "1," * 450_000 + "]",
        "aliases.yaml": "a0: &a0 1\n" + tenfold("a{0}: &a{0} [{1}]\n", "*a{},"),
        "deep.yaml": "[" * 900_000,
        "many.json": json.dumps({"regions": [{"object": "car", "box": [0, 0, 1, 1]}] * 1001}),
        "deep.json": "[" * 10**6,
        "warm.npy": bitmaps.getvalue(),
        "huge.ndjson": f"{ndjson()}\n" * 3,
        "huge.npy": bitmaps.getvalue().replace(b"(3, 784), }      ", b"(5000000, 784), }"),
        "huge.bin": struct.pack("<Q2s?IHH4B", 1, b"NZ", True, 0, 1, 2, 0, 9, 0, 9) * 3,
    } | {f"long.{suffix}": b"" for suffix in ("svg", "png", "ndjson", "yaml", "json")}
    for name, content in contents.items():
        with (folder / name).open("wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode())
            if name.startswith(("long", "huge")):
                file.truncate(4 * 2**30)  # sparse, so it takes no room
    Image.new("L", (11_568, 8_672), 99).save(folder / "100mp.jpg")
    with zipfile.ZipFile(folder / "bomb.zip", "w") as archive:
        archive.writestr("a.png", b"")
        archive.filelist[0].file_size = 2**30


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    write_inputs(folder)
    command = [sys.executable, "-c", CAPPED, json.dumps([*REFUSED, *READ])]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    for path in folder.iterdir():
        path.unlink()
    return dict(map(json.loads, output.splitlines()))


@pytest.mark.parametrize("call", REFUSED)
def test_past_a_limit_comes_a_quick_refusal(outcomes, call):
    assert outcomes[call].startswith("refused")
    assert REFUSED[call] in outcomes[call]


@pytest.mark.parametrize("call", READ)
def test_large_input_is_not_loaded_whole(outcomes, call):
    assert outcomes[call] == f"gave {READ[call]}"


def test_a_tar_is_not_unpacked_past_the_limit(server, tmp_path):
    member = tarfile.TarInfo("zeros")
    member.size = 2**40
    (server.folder / "set.tar").write_bytes(member.tobuf())
    with pytest.raises(InputError, match=r"set\.tar: unpacks to .* 200 times"):
        download("set", f"{server.url}/set.tar", None)
    assert [path.name for path in (tmp_path / "cache" / "set").iterdir()] == ["set.tar"]
