"""The tasks that sketchseek knows."""

from sketchseek.config.nodes import Node
from sketchseek.data.scenes import SceneSet
from sketchseek.data.sketch_set import SketchSet
from sketchseek.experiments.cells import Task
from sketchseek.experiments.cross_validation import CrossValidation, cross_validate
from sketchseek.experiments.retrieval_protocol import RetrievalProtocol
from sketchseek.experiments.retrieval_trials import evaluate_retrieval
from sketchseek.recognition.recognizer import Recognizer
from sketchseek.retrieval.retriever import Retriever

TASKS = (
    Task(Recognizer, SketchSet, CrossValidation, cross_validate),
    Task(Retriever, SceneSet, RetrievalProtocol, evaluate_retrieval, ("segmentations", "layouts")),
)


def task_of(pipeline: Node) -> Task:
    """The task that a pipeline is meant for, going by the names of its steps."""
    steps = pipeline.mapping().keys()
    return max(TASKS, key=lambda task: len(steps & task.model.slots.keys()))
