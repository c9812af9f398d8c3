"""The tasks that sketchseek knows."""

from sketchseek.config.nodes import Node
from sketchseek.experiments.cells import Task
from sketchseek.experiments.recognition_task import RecognitionTask
from sketchseek.experiments.retrieval_task import RetrievalTask

RECOGNITION, RETRIEVAL = RecognitionTask(), RetrievalTask()


def task_of(pipeline: Node) -> Task:
    """The task that a pipeline is meant for, going by the names of its steps."""
    steps = pipeline.mapping().keys()
    if "classifier" in steps and "hasher" not in steps:  # no representation need be imported
        return RECOGNITION
    return max(RECOGNITION, RETRIEVAL, key=lambda task: len(steps & task.model.keys()))
