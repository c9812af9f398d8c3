# sketchseek run mine --registry examples/registry.yaml

pipelines:
  mine:
    extends: sketch-paper
    quantizer: {words: 200, samples: 100_000}
    classifier: sklearn.svm.LinearSVC      # one line swaps a component

experiments:
  mine:
    dataset: generated-sketches
    pipelines: [mine]
    sweep:
      classifier.C: [0.1, 1, 10]
    metrics: [accuracy]
