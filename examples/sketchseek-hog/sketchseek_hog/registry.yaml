pipelines:
  sketch-hog:
    canvas: {size: 72, line_width: 1.5}
    featurizer: hog
    classifier: svm

experiments:
  hog:
    extends: quickstart-sketches
    description: HOG beside the built-in methods. Add `--set dataset=tu-berlin` for real sketches.
    pipelines: [sketch-hog, sketch-pixels]
    baseline: sketch-pixels
