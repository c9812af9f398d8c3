"""What it takes to repeat a run."""

import platform
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from sketchseek.config.yaml_reader import write_yaml
from sketchseek.experiments.attempts import Attempt
from sketchseek.experiments.plan import Plan
from sketchseek.runtime.threads import thread_count
from sketchseek.stages.code import code_digest
from sketchseek.stages.fingerprints import LIBRARIES, digest


def provenance(plan: Plan, attempts: Sequence[Attempt]) -> dict[str, Any]:
    surveys = {attempt.data.stage.key: attempt.data.survey for attempt in attempts}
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
        "config": write_yaml(plan.config()),
    }
