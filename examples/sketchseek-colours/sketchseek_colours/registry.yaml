pipelines:
  colours: {representation: colours}
experiments:
  colours: {dataset: generated-scenes, pipelines: [colours, scene-gist], metrics: [map]}
