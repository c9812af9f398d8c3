"""The extra deep, on tiny checkpoints with random weights."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import sketchseek
from sketchseek import ConfigError, ModelError, create
from sketchseek.testing import check, samples
from tests.drawings import write_folder, write_photos

torch = pytest.importorskip("torch", reason="needs the extra deep")
transformers = pytest.importorskip("transformers", reason="needs the extra deep")

PLACES = [("cpu", "bfloat16")]
PLACES += [("cuda", "bfloat16"), ("cuda", "float32")] * torch.cuda.is_available()
LABELS = {0: "N/A", 1: "car", 2: "Teddy Bear, plush"}


def saved(folder, model_class, config, seed=0):
    torch.manual_seed(seed)
    model_class(config).save_pretrained(folder)
    return str(folder)


def tiny_dinov2(folder, seed=0):
    config = transformers.Dinov2Config(
        hidden_size=32, num_hidden_layers=4, num_attention_heads=2, image_size=56, mlp_ratio=2
    )
    return saved(folder, transformers.Dinov2Model, config, seed)


@pytest.fixture(scope="module")
def dinov2(tmp_path_factory):
    return tiny_dinov2(tmp_path_factory.mktemp("dinov2"))


@pytest.fixture(scope="module")
def detr(tmp_path_factory):
    body = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 8, 16, 16], depths=[1] * 4, out_features=["stage4"]
    )
    sizes = {"layers": 1, "ffn_dim": 32, "attention_heads": 2}
    layers = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()}
    config = transformers.DetrConfig(
        backbone_config=body, d_model=32, num_queries=4, id2label=LABELS, **layers
    )
    return saved(tmp_path_factory.mktemp("detr"), transformers.DetrForObjectDetection, config)


@pytest.fixture(scope="module")
def segformer(tmp_path_factory):
    config = transformers.SegformerConfig(
        hidden_sizes=[8] * 4, depths=[1] * 4, num_attention_heads=[1] * 4,
        decoder_hidden_size=8, id2label=LABELS, initializer_range=0.3,
    )  # fmt: skip
    model_class = transformers.SegformerForSemanticSegmentation
    return saved(tmp_path_factory.mktemp("segformer"), model_class, config)


def head_settings(dinov2):
    return {"checkpoint": dinov2, "size": 84, "heads": 2, "width": 16, "precision": "float32"}


def sketch_model(dinov2, data):
    featurizer = {"checkpoint": dinov2, "size": 56, "precision": "float32"}
    return sketchseek.train("sketch-dinov2", data, settings={"featurizer": featurizer})


@pytest.mark.parametrize(("name", "tuned_blocks"), [("backbone", 1), ("backbone-edges", 0)])
def test_the_backbone_conforms(dinov2, name, tuned_blocks):
    backbone = create("featurizer", name, checkpoint=dinov2, size=56)
    check("featurizer", backbone.set_params(tuned_blocks=tuned_blocks))


def test_the_converters_conform(dinov2, detr, segformer):
    check("converter", create("converter", "patch-head", **head_settings(dinov2)))
    detecting = {"detector": detr, "detector_size": 64, "threshold": 0.1}
    check("converter", create("converter", "everyday", **head_settings(dinov2), **detecting))
    check("converter", create("converter", "checkpoint", checkpoint=segformer, size=64))


@pytest.mark.parametrize(("device", "precision"), [("cpu", "float32"), *PLACES])
def test_features_are_those_of_plain_transformers(dinov2, device, precision):
    photo = np.random.default_rng(0).integers(256, size=(56, 56, 3), dtype=np.uint8)
    pixels = (photo / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    model = transformers.AutoModel.from_pretrained(dinov2)
    tokens = model(torch.tensor(pixels).float().permute(2, 0, 1)[None])[0][0].detach().numpy()
    ours = create("featurizer", "backbone", checkpoint=dinov2, size=56)
    found = ours.set_params(device=device, precision=precision).fit([photo]).transform([photo])
    tolerance = 1e-4 if precision == "float32" else 0.06
    np.testing.assert_allclose(found[0], [*tokens[0], *tokens[1:].mean(0)], atol=tolerance)


def test_the_folded_detector_answers_as_the_plain_one(detr):
    from sketchseek_plugins.deep.detector import detect, load_detector
    from sketchseek_plugins.deep.network import Place

    picture = np.random.default_rng(0).random((3, 64, 96), np.float32)
    network = load_detector(detr, Place.choose("cpu", "float32"))
    plain = transformers.DetrForObjectDetection.from_pretrained(detr)(network.pixels(picture[None]))
    chances, boxes = detect(network, picture)
    np.testing.assert_allclose(chances, plain.logits[0].softmax(-1)[:, :-1].detach(), atol=1e-4)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    np.testing.assert_allclose(centres, plain.pred_boxes[0, :, :2].detach(), atol=1e-4)


def test_tuning_draws_the_categories_apart(dinov2, doodles):
    train = doodles.subset(np.arange(len(doodles)) % 3 == 0)
    frozen = create("featurizer", "backbone", checkpoint=dinov2, size=56, precision="float32")
    tuned = create("featurizer", "backbone", **frozen.get_params() | {"tuned_blocks": 2})
    pictures = sketchseek.Canvas(size=56).transform(train.sketches)

    def separation(featurizer):
        vectors = featurizer.fit(pictures, train.labels).transform(pictures)
        vectors = (vectors - vectors.mean(0)) / vectors.std(0)
        return np.mean([vectors[train.labels == c].mean(0) ** 2 for c in set(train.labels)])

    assert separation(tuned.set_params(epochs=25, learning_rate=3e-3)) > separation(frozen) + 0.02


def test_a_saved_model_is_taught_a_new_category(dinov2, doodles, cli, tmp_path):
    is_new = doodles.labels == "star"
    sketch_model(dinov2, doodles.subset(~is_new)).save(tmp_path / "old.model")
    stars = doodles.subset(is_new)
    write_folder(tmp_path / "more", stars.subset(np.arange(6)))
    assert cli("teach", "old.model", "--dataset", "more", "--out", "new.model").exit_code == 0
    answers = sketchseek.recognize(*stars.sketches[:6], model="new.model")
    assert [one.label for one in answers].count("star") >= 4
    assert "star" not in sketchseek.Recognizer.load("old.model").categories


def test_other_weights_under_the_same_name_are_refused(doodles, tmp_path):
    from sketchseek_plugins.deep.network import _load

    folder = tiny_dinov2(tmp_path / "net")
    sketch_model(folder, doodles).save(tmp_path / "a.model")
    tiny_dinov2(folder, seed=1)
    _load.cache_clear()
    with pytest.raises(ModelError, match="other weights"):
        sketchseek.recognize(doodles.sketches[0], model=tmp_path / "a.model")


def test_a_checkpoint_with_only_a_pickle_is_not_opened(dinov2, tmp_path):
    model = transformers.AutoModel.from_pretrained(dinov2)
    model.config.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors"):
        create("featurizer", "backbone", checkpoint=str(tmp_path)).fit([])


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_asking_for_cuda_without_it_is_named(dinov2):
    with pytest.raises(ConfigError, match="no CUDA device"):
        create("featurizer", "backbone", checkpoint=dinov2, device="cuda").fit([])


def test_the_head_learns_to_segment(dinov2):
    examples = samples.examples()
    head = create("converter", "patch-head", **head_settings(dinov2))
    for seen, truth in zip(head.fit_convert(examples), examples.layouts, strict=True):
        wanted = sketchseek.coverage(truth.object_masks, seen.masks.shape[1]).argmax(0)
        assert np.mean(seen.object_masks.argmax(0) == wanted) > 0.75


def test_the_head_is_the_same_with_its_patches_in_a_temporary_file(dinov2, monkeypatch):
    head, examples = create("converter", "patch-head", **head_settings(dinov2)), samples.examples()
    in_memory = head.fit_convert(examples)
    monkeypatch.setattr("sketchseek.runtime.scratch._MOST_IN_MEMORY", 0)
    for mapped, expected in zip(head.fit_convert(examples), in_memory, strict=True):
        np.testing.assert_array_equal(mapped.masks, expected.masks)


def test_an_unfamiliar_photo_stays_unlabelled(dinov2):
    examples = samples.examples()
    head = create("converter", "patch-head", **head_settings(dinov2), open_world=True).fit(examples)
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    known, strange = (head.convert(one)[0] for one in (examples.scenes[1].photo(), noise))
    assert known.object_masks.sum(0).mean() > 0.6
    assert strange.object_masks.sum(0).mean() < 0.05


def test_any_segmentation_checkpoint_indexes_photos(segformer, tmp_path):
    scenes = create("dataset", "generated-scenes", train=8, database=6, queries=1).load()
    image = {"name": "checkpoint", "checkpoint": segformer, "size": 64}
    model = tmp_path / "a.model"
    sketchseek.train("scene-everyday", scenes, out=model, settings={"image": image})
    write_photos(tmp_path / "photos", scenes.database)
    summary = sketchseek.index(tmp_path / "photos", index=tmp_path / "index", model=model)
    assert "teddy bear" in summary.model
    answer = sketchseek.search("a teddy bear", index=tmp_path / "index")
    assert (answer.understood, len(answer.results)) == ("teddy bear", 6)


def test_a_checkpoints_masks_are_its_own_probabilities(segformer):
    ours = create("converter", "checkpoint", checkpoint=segformer, size=64, precision="float32")
    examples = samples.examples(tuple(ours.own_objects()))
    photo = examples.scenes[1].photo()
    pixels = (photo / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    plain = transformers.AutoModelForSemanticSegmentation.from_pretrained(segformer)
    chances = plain(torch.tensor(pixels).float().permute(2, 0, 1)[None]).logits[0].softmax(0)
    [layout] = ours.fit(examples).convert(photo)
    names = map(layout.vocabulary.objects.index, ["car", "teddy bear"])
    means = layout.masks[list(names)].mean((1, 2), np.float64)
    np.testing.assert_allclose(means, chances[1:].mean((1, 2)).detach(), atol=0.005)


def test_only_deep_components_import_torch():
    code = """
import sys, sketchseek
sketchseek.plugins()
sketchseek.recognize([[(0, 0), (9, 9), (0, 9)]])
sketchseek.Retriever.load("scene-outdoor")
sketchseek.create("featurizer", "backbone")
assert not {"torch", "transformers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_heads_pooling_is_torchs():
    from sketchseek_plugins.deep.head import _surroundings

    grids = torch.rand(2, 9, 9, 5)
    expected = torch.nn.functional.avg_pool2d(grids.permute(0, 3, 1, 2), 7, 1, 3)
    torch.testing.assert_close(_surroundings(grids, 7), expected.permute(0, 2, 3, 1))


def test_a_change_to_any_one_weight_is_noticed_in_the_same_process(doodles, tmp_path):
    folder = tiny_dinov2(tmp_path / "net")
    sketch_model(folder, doodles).save(tmp_path / "m")
    network = transformers.AutoModel.from_pretrained(folder)
    [*network.parameters()][-3].data.view(-1)[-1] += 1
    network.save_pretrained(folder)
    with pytest.raises(ModelError, match="other weights"):
        sketchseek.recognize(doodles.sketches[0], model=tmp_path / "m")


def test_a_downloaded_checkpoint_is_the_pinned_one_and_asks_no_server(dinov2, server, tmp_path):
    repository = tmp_path / "hub" / "models--facebook--dinov2-small"
    shutil.copytree(dinov2, repository / "snapshots" / "ed25f3a31f01632728cabb09d1542f84ab7b0056")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)  # the branch has moved on
    script = (
        "import numpy, sketchseek\n"
        "backbone = sketchseek.create('featurizer', 'backbone', size=56)\n"
        "print(backbone.fit_transform(numpy.zeros((1, 56, 56), 'f')).shape)"
    )
    hub = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | hub, capture_output=True)
    assert (done.stdout.strip(), server.requests) == (b"(1, 64)", [])


def test_a_command_that_has_loaded_torchs_extensions_ends_quietly(tmp_path):
    pytest.importorskip("triton")
    (tmp_path / "mine.py").write_text("import triton\nsketchseek_nothing = None")
    command = [sys.executable, "-m", "sketchseek", "plugins", "--plugin", tmp_path / "mine.py"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
