"""The built-in plugins. They register through the same hooks as anyone else's."""

from collections.abc import Callable
from pathlib import Path

import sketchseek

_COMPONENTS = {
    "augmenter": {"hasty": "augmenters.hasty:Hasty"},
    "featurizer": {
        "orientation": "features.orientation:OrientationDescriptors",
        "gist": "features.gist:Gist",
        "pixels": "features.pixels:RawPixels",
        "multiscale": "features.multiscale:MultiscaleDescriptors",
        "lines": "features.along_lines:LineDescriptors",
        "pen-directions": "features.pen_directions:PenDirections",
        "siglip": "features.siglip:SigLIPFeatures",
        "backbone": "features.backbone:Backbone",
        "backbone-edges": "features.backbone_edges:BackboneWithEdges",
    },
    "quantizer": {
        "hard": "features.hard:HardQuantizer",
        "soft": "features.soft:SoftQuantizer",
        "pyramid": "features.pyramid:SpatialPyramid",
        "fisher": "features.fisher:FisherVectors",
    },
    "transform": {
        "power": "features.power:PowerTransform",
        "block-norm": "features.blocks:BlockNorm",
    },
    "classifier": {
        "knn": "classifiers.knn:NearestNeighbours",
        "svm": "classifiers.svm:OneVsAllSVM",
        "ridge": "classifiers.ridge:Ridge",
        "kernel-ridge": "classifiers.kernel_ridge:KernelRidge",
        "sparse-kernel-ridge": "classifiers.sparse_kernel_ridge:SparseKernelRidge",
    },
    "doubt": {"thresholds": "doubts.thresholds:Thresholds"},
    "converter": {
        "stf": "parsers.stf.converter:SemanticTextonForest",
        "patch-head": "parsers.patch_head:PatchHead",
        "everyday": "parsers.everyday:EverydayObjects",
        "checkpoint": "parsers.segmentation_checkpoint:SegmentationCheckpoint",
        "masks": "parsers.masks:BinaryMasks",
        "text2semantic": "parsers.text2semantic:Text2Semantic",
    },
    "encoder": {
        "siglip": "networks.siglip:SigLIP",
        "transformers": "deep.encoder:TransformersEncoder",
    },
    "detector": {"owlvit": "networks.owlvit:OwlViT"},
    "representation": {
        "features": "representations.features:Features",
        "semantic": "representations.semantic.representation:SemanticVectors",
        "embedding": "representations.embedding.representation:Embedding",
    },
    "hasher": {
        "pls": "hashers.pls:DeflatedPLS",
        "pls-svd": "hashers.pls_svd:OneShotPLS",
        "cca": "hashers.cca:RegularisedCCA",
        "itq": "hashers.itq:PrincipalITQ",
        "rr": "hashers.random_rotation:RandomRotation",
        "pq": "hashers.product:ProductCodes",
        "lsh": "hashers.lsh:RandomHyperplanes",
        "frame": "hashers.frame:RandomFrame",
        "sklsh": "hashers.sklsh:ShiftInvariantKernelLSH",
        "sh": "hashers.spectral:SpectralHashing",
        "cca-itq": "hashers.cca_itq:LabelledITQ",
        "sdh": "hashers.sdh:SupervisedDiscreteHashing",
    },
    "reranker": {"verification": "rerankers.verification:Verification"},
    "relevance": {
        "layout": "relevance.layout:LayoutDistance",
        "judged": "relevance.judged:GivenJudgements",
        "same-class": "relevance.labels:SameClass",
        "shared-label": "relevance.labels:SharedLabel",
        "paired": "relevance.paired:PairedItem",
        "nearest": "relevance.nearest:NearestNeighbours",
    },
    "metric": {
        "accuracy": "metrics.accuracy:Accuracy",
        "class-accuracy": "metrics.class_accuracy:ClassAccuracy",
        "map": "metrics.average_precision:MeanAveragePrecision",
        "precision": "metrics.precision:Precision",
        "object-precision": "metrics.precision:ObjectPrecision",
        "recall": "metrics.recall:Recall",
        "success": "metrics.recall:Success",
        "ndcg": "metrics.ndcg:NormalisedDCG",
        "radius-precision": "metrics.radius:RadiusPrecision",
        "pr-curve": "metrics.curves:PrecisionRecallCurve",
    },
    "clusterer": {"mean-shift": "analysis.mean_shift:MeanShift"},
    "projection": {"tsne": "analysis.tsne:ExactTSNE"},
    "dataset": {
        "sketch-folder": "datasets.sketch_folder:SketchFolder",
        "tu-berlin": "datasets.tu_berlin:TUBerlin",
        "quickdraw": "datasets.quickdraw:QuickDraw",
        "generated-sketches": "datasets.generated_sketches:GeneratedSketches",
        "scene-folder": "datasets.scene_folder:SceneFolder",
        "siftflow": "datasets.siftflow:SiftFlow",
        "msrc": "datasets.msrc:MSRC",
        "sun09": "datasets.sun09:Sun09",
        "labelme-xml": "datasets.labelme_xml:LabelMeXML",
        "labelme-json": "datasets.labelme_json:LabelMeJSON",
        "coco": "datasets.coco:Coco",
        "voc": "datasets.voc:VOC",
        "photo-folder": "datasets.photo_folder:PhotoFolder",
        "sketchy": "datasets.sketchy:Sketchy",
        "coco-search": "datasets.coco_search:CocoSearch",
        "coco-captions": "datasets.coco_captions:CocoCaptions",
        "table": "datasets.table:Table",
        "features": "datasets.feature_file:FeatureFile",
        "wiki-features": "datasets.wiki_features:WikiFeatures",
        "generated-scenes": "datasets.generated_scenes:GeneratedScenes",
    },
}


@sketchseek.hookimpl
def sketchseek_components(register: Callable[[str, str, str], None]) -> None:
    for kind, components in _COMPONENTS.items():
        for name, target in components.items():
            register(kind, name, f"{__name__}.{target}")


@sketchseek.hookimpl
def sketchseek_kinds(register: Callable[[str, list[str]], None]) -> None:
    register("clusterer", ["fit_predict"])
    register("projection", ["fit_transform"])
    register("encoder", ["encode_image", "encode_texts", "fetch"])
    register("detector", ["detect", "encode_texts", "fetch"])


@sketchseek.hookimpl
def sketchseek_extras(register: Callable[[str, list[str], str], None]) -> None:
    register("deep", ["torch", "transformers"], "In a clone, run: pip install '.[deep]'")


@sketchseek.hookimpl
def sketchseek_registries(register: Callable[[Path], None]) -> None:
    # A wheel carries a copy inside this package. In a checkout the file is at the root.
    packaged = Path(__file__).with_name("registry.yaml")
    register(packaged if packaged.exists() else packaged.parent.with_name("registry.yaml"))


@sketchseek.hookimpl
def sketchseek_models(register: Callable[..., None]) -> None:
    folder = Path(__file__).with_name("models")
    register("recognition", folder / "sketch-compact.model")
    register("recognition", folder / "sketch-best.model")
    register("retrieval", folder / "scene-open.model")
    register("retrieval", folder / "scene-quick.model")
    register("retrieval", folder / "scene-everyday.model", extra="deep")
    register("retrieval", folder / "scene-outdoor.model")
