"""The OpenVINO networks against transformers, on tiny checkpoints with random weights."""

import json
import os

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import sketchseek
from sketchseek import ModelError, create
from sketchseek.testing import check
from sketchseek_plugins.networks import built, graph, owlvit, runtime, siglip, tokens
from sketchseek_plugins.networks.base import unit
from sketchseek_plugins.networks.checkpoint import Checkpoint

from .recording import run_recorded

torch = pytest.importorskip("torch", reason="needs the extra deep")
transformers = pytest.importorskip("transformers", reason="needs the extra deep")

TEXTS = ["a red car on the left", "two cats", "ein hund im schnee", "雪の中の犬", "it's 3 o'clock!"]
TOWER = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
PHOTOS = np.random.default_rng(0).integers(256, size=(3, 2, 2, 3), dtype=np.uint8)
PHOTOS = PHOTOS.repeat(32, axis=1).repeat(32, axis=2)


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


def shaken(model):
    """Fresh norms and biases are all alike, and would hide a mistake."""
    torch.manual_seed(0)
    for name, weights in model.eval().requires_grad_(False).named_parameters():
        if weights.ndim > 1:
            weights.normal_(0, 1 if "token_embedding" in name else 0.1)
        else:
            weights.add_(0.1 * torch.randn_like(weights))
    return model


def save_tokenizer(folder):
    """Byte-pair encoding of the kind that SigLIP 2 has."""
    own = tokenizers.Tokenizer(tokenizers.models.BPE(byte_fallback=True))
    own.normalizer = tokenizers.normalizers.Replace(" ", "▁")
    own.pre_tokenizer = tokenizers.pre_tokenizers.Split(" ", "merged_with_previous")
    special = ["<pad>", "<eos>", *(f"<0x{n:02X}>" for n in range(256))]
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=400, special_tokens=special)
    own.train_from_iterator([*TEXTS[:3], "the cat on the mat and the rat in the hat"] * 3, trainer)
    own.post_processor = tokenizers.processors.TemplateProcessing("$A <eos>", None, [("<eos>", 1)])
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=own, pad_token="<pad>")
    wrapped.save_pretrained(folder)
    return wrapped


@pytest.fixture(scope="module")
def tiny_siglip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("siglip")
    config = transformers.SiglipConfig(
        text_config=TOWER | {"vocab_size": 400, "max_position_embeddings": 24},
        vision_config=TOWER | {"image_size": 64, "patch_size": 16},
    )
    (model := shaken(transformers.SiglipModel(config))).save_pretrained(folder)
    colours = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(colours))
    return folder, model, save_tokenizer(folder)


@pytest.fixture(scope="module")
def tiny_owlvit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("owlvit")
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    merges = [("c", "a"), ("ca", "r</w>"), ("t", "h"), ("th", "e</w>")]
    names = [*letters, *(f"{one}</w>" for one in letters), *map("".join, merges)]
    vocab = {name: n for n, name in enumerate([*names, "<|startoftext|>", "<|endoftext|>"])}
    (folder / "vocab.json").write_text(json.dumps(vocab))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *map(" ".join, merges)]))
    config = transformers.OwlViTConfig(
        text_config=TOWER | {"vocab_size": len(vocab)},
        vision_config=TOWER | {"image_size": 128},
        projection_dim=64,
    )
    (model := shaken(transformers.OwlViTForObjectDetection(config))).save_pretrained(folder)
    return folder, model, transformers.CLIPTokenizer(vocab=vocab, merges=merges)


def pixels(photos, mean, spread):
    return torch.tensor((photos / 255 - mean) / spread).float().permute(0, 3, 1, 2)


def assert_alike(ours, theirs, least=0.98):
    """Less their mean, since a random network gives nearly the same for any input."""
    ours, theirs = unit(np.array(ours)), unit(theirs.numpy())
    mean = theirs.mean(axis=0) * (len(theirs) > 1)
    assert np.sum(unit(ours - mean) * unit(theirs - mean), axis=-1).min() > least


@pytest.mark.parametrize("name", ["siglip", "transformers"])
def test_an_encoder_agrees_with_transformers(tiny_siglip, name):
    folder, model, tokenizer = tiny_siglip
    ids = tokenizer(TEXTS, padding="max_length", max_length=24, return_tensors="pt").input_ids
    expected = model(ids, pixels(PHOTOS, 0.5, 0.5), output_hidden_states=True)
    encoder = create("encoder", name, checkpoint=str(folder))
    seen = [encoder.encode_image(photo, np.array([[0, 0, 1, 1.0]]), [1, 99]) for photo in PHOTOS]
    assert_alike([one.vector for one in seen], expected.image_embeds)
    assert_alike([one.regions[0] for one in seen], expected.image_embeds)
    states = expected.vision_model_output.hidden_states
    for patches, state in zip(seen[0].patches, (states[1], states[-1]), strict=True):
        assert_alike(patches.reshape(16, -1), torch.layer_norm(state[0], [64]))
    assert_alike(encoder.encode_texts([text.upper() for text in TEXTS]), expected.text_embeds)


def test_a_box_is_pooled_from_the_patches_under_it(tiny_siglip):
    folder, model, _ = tiny_siglip
    box = np.array([[0.5, 0, 1, 0.25]])
    seen = create("encoder", "siglip", checkpoint=str(folder)).encode_image(PHOTOS[0], box)
    patches = model.vision_model(pixels(PHOTOS[:1], 0.5, 0.5)).last_hidden_state
    assert_alike(seen.regions, model.vision_model.head(patches[:, 2:4]), 0.995)


def test_a_clip_checkpoint_can_be_named(tiny_owlvit, tmp_path):
    (tokenizer := tiny_owlvit[2]).save_pretrained(tmp_path)
    config = transformers.CLIPConfig(
        text_config=TOWER | {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id},
        vision_config=TOWER | {"image_size": 64, "patch_size": 16},
        projection_dim=32,
    )
    shaken(transformers.CLIPModel(config)).save_pretrained(tmp_path)
    encoder = create("encoder", "transformers", checkpoint=str(tmp_path))
    boxes = np.array([[0, 0, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5]])
    seen = encoder.encode_image(PHOTOS[0][:40], boxes, [1])
    assert (seen.regions.shape, seen.patches.shape) == ((2, 32), (1, 4, 4, 64))
    first, second = encoder.encode_texts(TEXTS[:2])
    assert first @ first == pytest.approx(1) and first @ second < 0.999


def test_the_detector_agrees_with_transformers_at_another_size(tiny_owlvit):
    folder, model, tokenizer = tiny_owlvit
    photo = np.asarray(Image.fromarray(PHOTOS[0]).resize((96, 96)))
    words = tokenizer(TEXTS, padding=True, truncation=True, max_length=16, return_tensors="pt")
    given = pixels(photo[None], owlvit.MEAN, owlvit.SPREAD)
    expected = model(**words, pixel_values=given, interpolate_pos_encoding=True)
    detector = create("detector", "owlvit", checkpoint=str(folder), side=96)
    found, phrases = detector.detect(photo), detector.encode_texts(TEXTS)
    assert_alike(phrases, expected.text_embeds[0])
    assert_alike(found.vectors, expected.class_embeds[0])
    logits = found.vectors @ phrases.T + found.offsets[:, None]
    np.testing.assert_allclose(logits, expected.logits[0], atol=0.15, rtol=0.05)
    corners = transformers.image_transforms.center_to_corners_format(expected.pred_boxes[0])
    np.testing.assert_allclose(found.boxes, corners.clip(0, 1), atol=0.02)


@given(st.text("the cat on rmd▁'3é犬🐕\0", max_size=30))
def test_a_pruned_vocabulary_gives_the_tokens_of_the_whole(tiny_siglip, text):
    folder, _, tokenizer = tiny_siglip
    pruned = tokens.vocabulary(siglip._tokenizer, Checkpoint(folder))
    assert pruned.encode(text) == tokenizer(text, add_special_tokens=False).input_ids


def test_threads_get_the_same_answers(tiny_siglip):
    encoder = create("encoder", "siglip", checkpoint=str(tiny_siglip[0]))
    alone = [encoder.encode_image(photo).vector for photo in PHOTOS]
    with sketchseek.threads(4):
        together = sketchseek.parallel_map(lambda p: encoder.encode_image(p).vector, [*PHOTOS] * 4)
    np.testing.assert_array_equal(together, alone * 4)


def test_products_of_bytes_do_not_saturate():
    """The largest inputs meet pairs of the largest weights, with either sign."""
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (64, 64)).astype(np.float32)
    weight, bias = signs * rng.uniform(0.9, 1, (64, 1)), rng.standard_normal(64)
    given = np.vstack([signs, np.zeros((1, 64), np.float32)])
    x = runtime.ops.parameter(list(given.shape), np.float32)
    model = graph.model([graph._integer_affine(x, weight, bias, is_rotated=True)], [x])
    [found] = runtime.ov.Core().compile_model(model, "CPU", runtime._settings(1))(given).to_tuple()
    np.testing.assert_allclose(found, given @ weight.T + bias, atol=1)


def test_builds_that_nothing_uses_leave_the_cache(tmp_path):
    stale, used, new = (tmp_path / f"{name}-{'0' * 16}" for name in ("stale", "used", "new"))
    for path in (stale, used, tmp_path / "notes"):
        path.write_bytes(b"old")
        os.utime(path, (0, 0))
    assert built.built(used, lambda: b"new")[:] == b"old"
    assert built.built(new, lambda: b"new")[:] == b"new"
    assert set(tmp_path.iterdir()) == {used, new, tmp_path / "notes"}


def test_a_wrong_folder_is_named(tiny_owlvit, tmp_path):
    for folder, cause in [(tiny_owlvit[0], "another kind"), (tmp_path, "cannot be read")]:
        with pytest.raises(ModelError, match=f"{folder}.*{cause}"):
            create("encoder", "siglip", checkpoint=str(folder)).encode_texts(["a"])
    with pytest.raises(ModelError, match="nor a folder"):
        create("encoder", "siglip", checkpoint="someone/else").fetch()


USE_BOTH = """
import sys, numpy, sketchseek
photo = numpy.zeros((9, 9, 3), numpy.uint8)
encoder = sketchseek.create("encoder", "siglip", checkpoint=sys.argv[1])
detector = sketchseek.create("detector", "owlvit", checkpoint=sys.argv[2], side=96)
encoder.encode_image(photo), detector.detect(photo)
encoder.encode_texts(["a car"]), detector.encode_texts(["a car"])
"""


def test_networks_open_no_connection_and_need_no_torch(tiny_siglip, tiny_owlvit, tmp_path):
    run_recorded(USE_BOTH, tiny_siglip[0], tiny_owlvit[0], HOME=str(tmp_path))
    assert not list(tmp_path.iterdir())  # where its telemetry would keep an identifier


def test_networks_run_with_avx2_alone(tiny_siglip, tiny_owlvit):
    run_recorded(USE_BOTH, tiny_siglip[0], tiny_owlvit[0], ONEDNN_MAX_CPU_ISA="AVX2")


def test_the_featurizer_pools_the_inner_layers_of_a_sketch_in_black_on_white(tiny_siglip):
    folder, model, _ = tiny_siglip
    featurizer = create("featurizer", "siglip", checkpoint=str(folder), layers=[1])
    check("featurizer", featurizer)
    ink = np.zeros((64, 64), np.float32)
    ink[10:50, 20:30] = 1
    seen = model.vision_model(
        torch.tensor(1 - 2 * ink).expand(1, 3, -1, -1), output_hidden_states=True
    )
    patches = torch.layer_norm(seen.hidden_states[1][0], [64])
    parts = torch.stack([seen.pooler_output[0], patches.mean(0), patches.amax(0)])
    for ours, theirs in zip(featurizer.transform([ink]).reshape(3, 1, 64), parts, strict=True):
        assert_alike(ours, theirs[None], 0.99)
