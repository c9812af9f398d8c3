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
    featurizer: {name: gist, size: 64, blocks: 8}
    transform: power
    classifier: svm

  sketch-pixels:
    featurizer: {name: pixels, size: 16}
    transform: power
    classifier: {name: svm, gamma: 0.7}

experiments:
  quickstart:
    description: A first run on generated data, with no download.
    parts: [quickstart-sketches]

  quickstart-sketches:
    description: Recognition of generated doodles, with a small vocabulary.
    dataset: generated-sketches
    pipelines:
      sketch-paper: {extends: sketch-paper, quantizer: &small {words: 100, samples: 50_000}}
      sketch-knn: {extends: sketch-knn, quantizer: *small}
      sketch-pixels: {extends: sketch-pixels}
    metrics: [accuracy, {name: accuracy, top: 3}]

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

  eitz2012-curve:
    description: Accuracy against sketches per category (Eitz 2012, Fig. 10).
    extends: eitz2012
    pipelines: [sketch-knn-hard, sketch-knn, sketch-paper-hard, sketch-paper]
    sweep:
      protocol.per_class: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80]
    metrics: [accuracy]

  eitz2012-search:
    description: The parameter search (Eitz 2012, Table 1).
    parts: [eitz2012-search-knn, eitz2012-search-svm]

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
    pipelines: [sketch-printed, sketch-printed-hard, sketch-paper, sketch-paper-hard]
    # The paper's grid is gamma 10 to 100 and C 1 to 100.
    sweep:
      classifier.C: [1, 3.2, 10, 32, 100]
      classifier.gamma: [0.5, 1, 2, 4, 10, 17.8, 31.6, 56.2, 100, 178, 316]
