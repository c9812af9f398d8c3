"""A pipeline's components, fitted or not."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from sketchseek.config.nodes import Node
from sketchseek.config.specs import PipelineSpec, Slot, pipeline_spec
from sketchseek.errors import ConfigError, ModelError
from sketchseek.store.model_file import StoredModel, read_model, write_model
from sketchseek.store.shipped import find_model
from sketchseek.store.state import get_state, set_state


class Model(ABC):
    """Components wired together for one task.

    Attributes
    ----------
    steps : dict
        The components by step, such as ``steps["classifier"]``.
    trained_on : str or None
        The description of the training data, once fitted.
    """

    task: ClassVar[str]
    slots: ClassVar[Mapping[str, Slot]]

    def __init__(self, spec: PipelineSpec) -> None:
        self.spec = spec
        self.steps = {step: component.create() for step, component in spec.steps.items()}
        self.trained_on: str | None = None

    @abstractmethod
    def fit(self, data: Any) -> Self:
        """Fit every step, and set ``trained_on``."""

    @classmethod
    def slots_for(cls, pipeline: Node) -> Mapping[str, Slot]:
        """The steps that a pipeline of this task can have, given those that it has."""
        return cls.slots

    @classmethod
    def keys(cls) -> set[str]:
        """The steps that any pipeline of this task can have."""
        return set(cls.slots)

    @classmethod
    def checked_spec(cls, name: str, node: Node) -> PipelineSpec:
        return pipeline_spec(name, node, cls.slots)

    def states(self, *steps: str) -> dict[str, Any]:
        """What was learned by those of these steps that the pipeline has."""
        return {step: get_state(self.steps[step]) for step in steps if step in self.steps}

    def restore(self, states: Mapping[str, Any]) -> None:
        for step, state in states.items():
            set_state(self.steps[step], state)

    def get_state(self) -> dict[str, Any]:
        return self.states(*self.steps)

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.restore({step: state[step] for step in self.steps})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all. Only an earlier model is ever replaced."""
        if self.trained_on is None:
            raise ModelError(f"the pipeline {self.spec.name!r} is not fitted yet")
        config, state = self.spec.plain(), self.get_state()
        stored = StoredModel(self.task, self.spec.name, self.trained_on, config, state)
        write_model(stored, Path(path).expanduser())

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Open a model file, a shipped model by its name, or else the default one."""
        path = find_model(cls.task, path)
        stored = read_model(path)
        if stored.task != cls.task:
            raise ModelError(f"{path}: is a model for {stored.task}, and this needs {cls.task}")
        try:
            config = Node.of(stored.config, str(path), "config")
            model = cls(cls.checked_spec(stored.pipeline, config))
            model.set_state(stored.state)
        except ConfigError as error:
            advice = "Is the plugin that it was trained with installed, or named with --plugin?"
            problem = f"{error}\n{advice}" if "unknown" in str(error) else error
            raise ModelError(f"{problem}{stored.advice}") from error
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ModelError(f"{path}: is damaged: {error!r}{stored.advice}") from error
        model.trained_on = stored.trained_on
        return model

    def __repr__(self) -> str:
        fitted = f"trained on {self.trained_on!r}" if self.trained_on else "not fitted"
        return f"<{type(self).__name__} {self.spec.name!r}, {fitted}>"
