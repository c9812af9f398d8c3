"""The tasks that sketchseek knows."""

from collections.abc import Mapping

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


def view_wanted(*pipelines: Mapping[str, Node]) -> str | None:
    """What pipelines, each with its "protocol", want of a data set that could be read two ways."""
    for steps in pipelines:
        if "classifier" not in steps:
            query = steps["protocol"].mapping().get("query") if "protocol" in steps else None
            return "text" if query and query.value == "text" else "image"
        if "canvas" in steps:
            return "image" if steps["canvas"].value is None else "sketch"
    return None
