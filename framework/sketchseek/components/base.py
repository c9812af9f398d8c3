"""What all components share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, dataclass_transform

import attrs
from sklearn.base import BaseEstimator

from sketchseek.components.parameters import check_parameters, defaults


@dataclass_transform(kw_only_default=True, eq_default=False)
def component[Class: type](cls: Class) -> Class:
    """Turn annotated class attributes into the keyword parameters of a scikit-learn estimator.

    With attrs' own defaults, pickling would drop fitted attributes.
    """
    return attrs.define(slots=False, eq=False, repr=False, kw_only=True)(cls)


class Component(BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator whose annotations say which parameter values are valid.

    The constructor only stores parameters. Learned attributes end in ``_``, and are what a model
    file keeps.
    """

    #: The parameters that name a file or a folder. In YAML they start from the file's own folder.
    paths: ClassVar[Sequence[str]] = ("path",)

    #: A BibTeX entry for the method or the data, which a run's bibliography repeats.
    citation: ClassVar[str] = ""

    @classmethod
    def _get_param_names(cls) -> list[str]:
        """scikit-learn's own fails on an annotation that names something only for type checkers."""
        return sorted(defaults(cls))  # type: ignore[arg-type]

    def check_params(self) -> None:
        """Raise ``ParameterError`` for a bad parameter. Call it in ``fit``.

        Extend it for rules that involve several parameters.
        """
        check_parameters(type(self), self.get_params(deep=False))

    def sources(self) -> Sequence[Path] | None:
        """The files and folders that it reads, so that cached work follows edits to them."""
        named = (getattr(self, parameter, None) for parameter in self.paths)
        return [Path(path).expanduser() for path in named if path]

    def get_state(self) -> dict[str, Any]:
        """What was learned, as arrays and JSON values."""
        return {k: v for k, v in vars(self).items() if k.endswith("_") and not k.startswith("_")}

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Restore what :meth:`get_state` gave."""
        for name, value in state.items():
            setattr(self, name, value)
