# The built-in pipelines and experiments. docs/registry.md describes the format.

pipelines:
  # Eitz, Hays and Alexa 2012: "How do humans sketch objects?"
  sketch-printed:
    description: The paper's best pipeline, with the SVM settings that its Table 1 prints.
    canvas: {size: 256, extent: 0.8, line_width: 2.0}
    featurizer: {name: orientation, grid: 28, bins: 4, orientations: 4, patch_area: 0.125}
    quantizer: {name: soft, words: 500, sigma: 0.1, samples: 1_000_000}
    classifier: {name: svm, gamma: 17.8, C: 3.2}

  sketch-printed-hard:
    extends: sketch-printed
    quantizer: hard
    classifier: {C: 10}

  sketch-paper:
    description: The same with square-rooted histograms, which reaches the paper's accuracy.
    extends: sketch-printed
    transform: {name: power, exponent: 0.5}
    classifier: {name: svm, gamma: 2, C: 10}

  sketch-paper-hard:
    extends: sketch-paper
    quantizer: hard

  sketch-knn:
    extends: sketch-printed
    classifier: {name: knn, k: 4, metric: l1}

  sketch-knn-hard:
    extends: sketch-printed-hard
    classifier: {name: knn, k: 5, metric: cosine}

  # Baselines, with the settings that did best inside the training data of fold 1.
  sketch-pyramid:
    extends: sketch-paper
    quantizer: {name: pyramid, levels: 2}
    classifier: {gamma: scale}

  sketch-gist:
    canvas: {}
    featurizer: {name: gist, size: 64, blocks: 8}
    transform: power
    classifier: svm

  sketch-pixels:
    canvas: {}
    featurizer: {name: pixels, size: 16}
    transform: power
    classifier: {name: svm, gamma: 0.7}

  # Later methods, with settings chosen inside the training data of fold 1.
  sketch-compact:
    description: Fisher vectors and a linear classifier. The shipped recogniser; needs no torch.
    augmenter: hasty
    canvas: {size: 128, extent: 0.85, line_width: 1.5, stretch: 0.5, turns: [-15, 15]}
    featurizer: lines
    quantizer: {name: fisher, gaussians: 256, components: 27, kept: 3}
    transform: {name: block-norm, size: 30}
    classifier: {name: ridge, rounds: 8}
    doubt: {decoys: 800}

  sketch-best:
    description: Inner layers of SigLIP 2, and sparse kernel ridge regression. It can be taught.
    canvas: {size: 224, extent: 0.9, line_width: 3.5}
    featurizer: siglip
    classifier: sparse-kernel-ridge

  sketch-dinov2:
    description: DINOv2 and edge features, and kernel ridge regression. Needs the extra deep.
    canvas: {size: 224, extent: 0.9, line_width: 4, stretch: 0.5, mirror: true}
    featurizer: {name: backbone-edges, checkpoint: facebook/dinov2-small, size: 224}
    classifier: {name: kernel-ridge, normalise: true}

  photo-gist:
    description: A baseline that classifies photos.
    canvas: null
    featurizer: gist
    classifier: svm

  features-svm:
    description: A baseline that classifies precomputed features.
    classifier: svm

  # Siddiquie, White, Sharma and Davis 2014: "Multi-modal image retrieval for complex queries
  # using small codes"
  scene-printed:
    description: Texton forests, generated layouts and PLS + ITQ, with the paper's own settings.
    semantic: {grid: 25, objects: 21}
    image: {name: stf, gradients: false}
    layout: masks
    text: text2semantic
    hasher: {name: pls, bits: 256}
    reranker: verification

  scene-printed-itq: {extends: scene-printed, hasher: itq}
  scene-printed-cca: {extends: scene-printed, hasher: cca}

  scene-paper:
    description: The same with gradient features, and codes that keep small objects for text.
    extends: scene-printed
    image: {gradients: true}
    semantic: {presence: 1.3}
    hasher: {components: 64, whitening: 0.4}
    search: {layouts: decoded}

  scene-pls-svd: {extends: scene-paper, hasher: {name: pls-svd, components: 64, whitening: 0.4}}
  scene-cca: {extends: scene-paper, hasher: {name: cca, components: 64}}
  scene-itq:
    extends: scene-paper
    hasher: {name: itq, components: 64, whitening: 0.4, view: layout}

  scene-gist:
    description: The paper's baseline, which takes only image queries.
    featurizer: gist
    hasher: {name: itq, bits: 256, components: 32}

  scene-best:
    description: Heads on DINOv2, and product codes. Trains on any labelled folder. Needs deep.
    semantic: {grid: 25, objects: 21}
    image: patch-head
    layout: masks
    text: text2semantic
    pairing: {descriptions: 1, layouts: 1}
    hasher: {name: pq, bits: 256, caution: 0.5}
    reranker: {name: verification, caution: 0.75}
    search: {layouts: decoded}

  scene-everyday:
    description: The shipped photo model with the extra deep. DETR's objects, and trained scenery.
    extends: scene-best
    semantic: {grid: 8, objects: null, presence: 0.3}
    image: {name: everyday, size: 224}
    layout: {grid: 50}
    hasher: {components: 256, caution: 0}
    search: {layouts: mean}

  scene-outdoor:
    description: The shipped photo model without it. A small scene-paper.
    extends: scene-best
    semantic: {grid: 12, presence: 0.3}
    image: {name: stf, size: 160, texton_trees: 4, texton_depth: 9, trees: 16, depth: 12}
    hasher: {caution: 0.25}
    reranker: {caution: 0.5}
    search: {layouts: mean}

  scene-siglip:
    description: SigLIP 2 alone, by the exact cosine of whole vectors. It needs no fitting.
    representation: embedding
    encoder: siglip

  scene-quick:
    description: The shipped photo model for any words, with no regions.
    extends: scene-siglip
    photo: {bits: 8}
    sketch: {dataset: tu-berlin}
    hasher: {name: frame, bits: 1024}

  scene-open:
    description: The default photo model. Any words, checked against the regions of a photo.
    extends: scene-quick
    detector: owlvit
    photo: {bits: 4}

  truth-itq:
    description: Hashes the true label maps, so it is for experiments only.
    semantic: {grid: 25, objects: 21}
    layout: masks
    hasher: {name: itq, bits: 256}

  truth-rr: {extends: truth-itq, hasher: rr}
  truth-lsh: {extends: truth-itq, hasher: lsh}
  truth-sklsh: {extends: truth-itq, hasher: sklsh}
  truth-sh: {extends: truth-itq, hasher: sh}

  # The hashing literature's baselines, on its usual 512 values of GIST from grey 32-pixel photos.
  gist-exact:
    description: GIST with no hasher, compared exactly.
    representation: features
    featurizer: {name: gist, size: 32, colour: false}
  gist-itq: {extends: gist-exact, description: PCA and ITQ., hasher: {name: itq, bits: 32}}
  gist-lsh: {extends: gist-exact, description: Random hyperplanes., hasher: {name: lsh, bits: 32}}
  gist-sh: {extends: gist-exact, description: Spectral hashing., hasher: {name: sh, bits: 32}}
  gist-cca-itq:
    description: CCA with the class labels, and ITQ.
    extends: gist-exact
    hasher: {name: cca-itq, bits: 32}
  gist-sdh:
    description: Supervised discrete hashing.
    extends: gist-exact
    hasher: {name: sdh, bits: 32}

experiments:
  quickstart:
    description: A first run on generated data, with no download.
    parts: [quickstart-sketches, quickstart-scenes]

  quickstart-sketches:
    description: Recognition of generated doodles, with a small vocabulary.
    dataset: generated-sketches
    pipelines:
      sketch-paper: {extends: sketch-paper, quantizer: &small {words: 100, samples: 50_000}}
      sketch-knn: {extends: sketch-knn, quantizer: *small}
      sketch-pixels: {extends: sketch-pixels}
    metrics: [accuracy, {name: accuracy, top: 3}]

  quickstart-scenes:
    description: Search of generated scenes by example, layout and text, with small forests.
    dataset: {name: generated-scenes, train: 80, database: 300, queries: 30}
    pipelines:
      scene-paper:
        extends: scene-paper
        image: {size: 100, texton_trees: 3, tests: 100, trees: 8, depth: 10, points: 20_000}
        hasher: {bits: 64}
    sweep:
      protocol.search: [codes, default]
      protocol.query: [image, layout, text]
    metrics: [map]

  eitz2012:
    description: Hard and soft quantization with kNN and SVM (Eitz 2012, section 7).
    dataset: tu-berlin
    protocol: {folds: 3}
    pipelines:
      - sketch-knn-hard
      - sketch-knn
      - sketch-printed-hard
      - sketch-printed
      - sketch-paper-hard
      - sketch-paper
    metrics: [accuracy, {name: accuracy, top: 5}]

  eitz2012-baselines:
    description: Raw pixels, GIST and a spatial pyramid (Eitz 2012, sections 5 and 9.1).
    extends: eitz2012
    pipelines: [sketch-pixels, sketch-gist, sketch-pyramid]

  beyond-sketches:
    description: Later methods against the paper's, on the same folds.
    extends: eitz2012
    pipelines: [sketch-paper, sketch-compact, sketch-best]
    baseline: sketch-paper

  eitz2012-curve:
    description: Accuracy against sketches per category (Eitz 2012, Fig. 10).
    extends: eitz2012
    pipelines: [sketch-knn-hard, sketch-knn, sketch-paper-hard, sketch-paper]
    sweep:
      protocol.per_class: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80]
    metrics: [accuracy]

  eitz2012-search:
    description: The parameter search (Eitz 2012, Table 1).
    parts: [eitz2012-search-knn, eitz2012-search-svm, eitz2012-search-root]

  eitz2012-search-knn:
    description: kNN settings, cross-validated inside the training data of fold 1.
    dataset: tu-berlin
    protocol: {folds: 3, leave_out_fold: 1}
    pipelines: [sketch-knn, sketch-knn-hard]
    sweep:
      classifier.metric: [l1, l2, cosine, correlation]
      classifier.k: [1, 2, 3, 4, 5]
    metrics: [accuracy]
    show: best

  eitz2012-search-svm:
    description: SVM settings, on a quarter of the sketches, all from the training data of fold 1.
    extends: eitz2012-search-knn
    protocol: {per_class: 20}
    pipelines: [sketch-printed, sketch-printed-hard]
    sweep:
      classifier.C: &costs [1, 3.2, 10, 32, 100]
      classifier.gamma: [10, 17.8, 31.6, 56.2, 100]

  eitz2012-search-root:
    description: The same for square-rooted histograms, which need a smaller gamma.
    extends: eitz2012-search-svm
    pipelines: [sketch-paper, sketch-paper-hard]
    sweep:
      classifier.C: *costs
      classifier.gamma: [0.5, 1, 2, 4]

  siddiquie2014:
    description: Every table and figure of Siddiquie 2014, section 4, on SIFT Flow.
    parts:
      - siddiquie2014-segmentation
      - siddiquie2014-fig4
      - siddiquie2014-fig5
      - siddiquie2014-table1
      - siddiquie2014-fig6
      - siddiquie2014-fig7

  siddiquie2014-segmentation:
    description: The share of labelled test pixels that the texton forests get right.
    dataset: siftflow
    protocol: {query: pixels}
    pipelines: [scene-paper, scene-printed]
    metrics: [accuracy, class-accuracy]
    pictures: [segmentations]

  siddiquie2014-fig4:
    description: Single-modal hashing of the true label maps, against GIST.
    dataset: siftflow
    protocol: {search: codes, objects: 21}
    pipelines: [truth-itq, truth-rr, truth-lsh, truth-sklsh, truth-sh, scene-gist]
    sweep:
      protocol.distance: [l2, spm]
      hasher.bits: &bits [16, 32, 64, 128, 256, 512]
    metrics: [map]

  siddiquie2014-fig5:
    description: Multi-modal codes for each form of query, against GIST.
    extends: siddiquie2014-fig4
    pipelines: [scene-paper, scene-gist]
    sweep:
      protocol.distance: [l2, spm]
      protocol.query: [image, layout, text]
      hasher.bits: *bits

  siddiquie2014-table1:
    description: Multi-modal against single-modal hashing, at 256 bits.
    extends: siddiquie2014-fig4
    pipelines:
      - scene-paper
      - scene-pls-svd
      - scene-cca
      - scene-itq
      - scene-printed
      - scene-printed-cca
      - scene-printed-itq
      - scene-gist
    sweep:
      protocol.query: [image, layout, text]

  siddiquie2014-fig6:
    description: Text queries by type, from 256-bit codes alone and by verification (the default).
    dataset: siftflow
    protocol: {query: text, objects: 21}
    pipelines: [scene-paper, scene-printed]
    sweep:
      protocol.search: [codes, default]
      protocol.texts: [two, three, no-relation, relation, relation-ignored, all]
    metrics: [precision, map]
    pictures: [layouts]

  siddiquie2014-judges:
    description: The text queries, judged at thresholds other than the reranker's 0.005 and 0.1.
    extends: siddiquie2014-fig6
    pipelines: [scene-paper]
    sweep:
      protocol.search: [codes, default]
      protocol.area: [0.001, 0.005, 0.02]
      protocol.gap: [0.0, 0.1, 0.2]
    metrics: [precision]
    pictures: []

  siddiquie2014-fig7:
    description: The share of a query's objects that its first K results hold.
    extends: siddiquie2014-table1
    pipelines: [scene-paper, scene-gist]
    metrics:
      - {name: object-precision, k: 1}
      - {name: object-precision, k: 5}
      - {name: object-precision, k: 10}
      - {name: object-precision, k: 20}
      - {name: object-precision, k: 50}
      - {name: object-precision, k: 100}

  siddiquie2014-msrc:
    description: The parts of Siddiquie 2014 that apply to MSRC-21.
    parts: [msrc-segmentation, msrc-fig4, msrc-fig5, msrc-table1]

  msrc-segmentation: {extends: siddiquie2014-segmentation, dataset: msrc}
  # The database has only 128 photos, so fewer neighbours count as relevant.
  msrc-fig4: {extends: siddiquie2014-fig4, dataset: msrc, protocol: {neighbours: 5}}
  msrc-fig5: {extends: siddiquie2014-fig5, dataset: msrc, protocol: {neighbours: 5}}
  msrc-table1: {extends: siddiquie2014-table1, dataset: msrc, protocol: {neighbours: 5}}

  beyond-scenes:
    description: Later methods on SIFT Flow. Needs the extra deep.
    parts: [beyond-scenes-photos, beyond-scenes-shortlist, beyond-scenes-text]

  beyond-scenes-photos:
    description: Image and layout queries, from 32 bytes alone and by the default search.
    dataset: siftflow
    protocol: {objects: 21}
    pipelines:
      scene-best: {extends: scene-best}
      scene-best-pls: {extends: scene-best, hasher: {name: pls, components: 64}}
    baseline: scene-best-pls
    sweep:
      protocol.search: [codes, default]
      protocol.query: [image, layout]
    metrics: [map]
    pictures: [segmentations, failures]

  beyond-scenes-shortlist:
    description: The default search with only 100 photos re-ranked, as in a large collection.
    dataset: siftflow
    protocol: {objects: 21}
    pipelines:
      scene-best: {extends: scene-best, search: {shortlist: 100}}
    sweep:
      protocol.query: [image, layout, text]
    metrics: [map, precision]
    pictures: []

  beyond-scenes-text:
    extends: siddiquie2014-fig6
    pipelines: [scene-best]
    pictures: [failures]

  attribute-scenes:
    description: Colours and relations on 1,000 generated scenes that training never saw.
    dataset: generated-scenes
    protocol: {query: text}
    pipelines: [scene-paper, scene-printed]
    sweep:
      protocol.search: [codes, default]
      protocol.texts: [two, relation, relation-ignored]
    metrics: [precision]
    pictures: [layouts]

  hashing:
    description: Photos of the query's class, from short codes of GIST.
    dataset: sketchy
    protocol: {queries_per_class: 0.1, max_queries: 1000, max_train: 10_000}
    pipelines: [gist-exact, gist-lsh, gist-sh, gist-itq, gist-cca-itq, gist-sdh]
    baseline: gist-itq
    sweep:
      hasher.bits: [12, 16, 24, 32, 48, 64]
    metrics: [map]

  cross-modal:
    description: Cross-modal hashing of given image and text features, in both directions.
    parts: [image-to-text, text-to-image]

  image-to-text:
    description: Images search texts. Each hasher's settings are tuned inside the training items.
    dataset: wiki-features
    protocol: {query: image, database: text}
    pipelines:
      pls: {hasher: pls}
      pls-svd: {hasher: pls-svd}
      cca: {hasher: cca}
    baseline: cca
    sweep:
      hasher.bits: [16, 32, 64]
    tune:
      hasher.components: [4, 8, 16, 32, 64]
    seeds: 3
    metrics: [map]

  text-to-image:
    description: Texts search images. Each hasher's settings are tuned inside the training items.
    extends: image-to-text
    protocol: {query: text, database: image}

  second-view:
    description: Whether a second view, seen only in training, improves search within the first.
    extends: image-to-text
    protocol: {query: example, database: image}
    pipelines:
      itq: {hasher: itq}
      pls: {hasher: pls}
      pls-svd: {hasher: pls-svd}
      cca: {hasher: cca}
    baseline: itq
    sweep:
      protocol.database: [image, text]
      hasher.bits: [16, 32, 64]

  sketch-photo:
    description: Search by sketch on Sketchy, which nothing is fitted on, beside SigLIP 2 alone.
    parts: [sketch-photo-categories, sketch-photo-poses]

  sketch-photo-categories:
    description: Every sketch searches all the photos, and those of its category are relevant.
    dataset: sketchy
    protocol: {query: sketch, database: image, training: coco-search}
    relevance: same-class
    pipelines: [scene-open, scene-siglip]
    baseline: scene-siglip
    metrics: [map]

  sketch-photo-poses:
    description: The share of sketches whose own photo comes first among those of its category.
    extends: sketch-photo-categories
    relevance: {name: paired, within_class: true}
    metrics: [{name: success, k: 1}]

  text-photo:
    description: Search in one's own words on coco-search, beside SigLIP 2 alone.
    parts: [text-photo-structured, text-photo-layouts, text-photo-captions]

  text-photo-structured:
    description: The six types of text query. The mean of their mAPs is the structured mAP.
    dataset: coco-search
    protocol: {query: text, refused: zero}
    pipelines:
      scene-open: {extends: scene-open, sketch: &no-sketches {dataset: null}}
      scene-open-100: {extends: scene-open, sketch: *no-sketches, search: {shortlist: 100}}
      scene-quick: {extends: scene-quick, sketch: *no-sketches}
      scene-siglip: {extends: scene-siglip}
    baseline: scene-siglip
    sweep:
      protocol.type: [object, two, place, relation, count, without]
    metrics: [map]

  text-photo-layouts:
    description: One or two boxes, each with the name of an object.
    extends: text-photo-structured
    protocol: {query: layout}
    sweep:
      protocol.type: [layout]

  text-photo-captions:
    description: The share of photos that come first for their first caption.
    extends: text-photo-structured
    sweep:
      protocol.type: [caption]
    metrics: [{name: success, k: 1}]
