"""What it takes to repeat a run."""

import platform
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from sketchseek.components.discovery import catalog
from sketchseek.components.local import registered
from sketchseek.config.nodes import portable
from sketchseek.config.objects import InMemory
from sketchseek.config.specs import as_json
from sketchseek.config.yaml_reader import write_yaml
from sketchseek.experiments.attempts import Attempt
from sketchseek.experiments.plan import Plan
from sketchseek.runtime.threads import thread_count
from sketchseek.stages.code import code_digest
from sketchseek.stages.fingerprints import LIBRARIES, digest


def provenance(plan: Plan, attempts: Sequence[Attempt]) -> dict[str, Any]:
    used = (data for attempt in attempts for data in (attempt.data, attempt.data.training) if data)
    surveys = {data.stage.key: data.survey for data in used}
    libraries = [*LIBRARIES, *(name for name in ("torch", "transformers") if name in sys.modules)]
    return {
        "finished": datetime.now(UTC).isoformat(" ", "seconds"),
        "machine": f"{platform.system()} {platform.machine()}, {thread_count()} threads",
        "versions": {"Python": platform.python_version()} | {n: version(n) for n in libraries},
        "seeds": sorted({attempt.seed for attempt in attempts}),
        "data": {
            survey["description"]: digest({**survey, "description": None})[:16]
            for survey in surveys.values()
        },
        "code": {spec.name: code_digest(spec.cls)[:8] for spec in plan.components() if spec.name},
        "config": _limits(plan) + write_yaml(plan.config()),
    }


def _limits(plan: Plan) -> str:
    """A comment on what existed only in the process that made the run."""
    lines = []
    provided = {one.name for one in catalog().components.values() if one not in registered()}
    for spec in plan.components():
        if spec.cls is InMemory:
            lines.append(f"the data set, which was in memory: {portable(spec.params['data'])}")
            continue
        if spec.name and spec.name not in provided and not spec.name.startswith("sklearn."):
            lines.append(f"the class of {spec.name}, which no plugin provides")
        objects = [key for key, own in spec.params.items() if not as_json(own)]
        lines += [f"{key} of {spec.name}, which was a Python object" for key in objects]
    listed = "".join(f"# - {' '.join(line.split())}\n" for line in dict.fromkeys(lines))
    return listed and f"# This file alone cannot repeat the run. It lacks:\n{listed}"
