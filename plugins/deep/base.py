"""The parameters of any component that runs a pretrained network. This imports no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from sketchseek import Component, ModelError, component, require_extra

from .checkpoints import changing_folders
lazy from .network import Network, Place


@component
class Pretrained(Component):
    """Runs a Hugging Face checkpoint, which is downloaded on first use and must be safetensors.

    Parameters
    ----------
    checkpoint : str
        A folder, or a name on the hub, to which ``@revision`` can be added.
    device : "auto", "cpu" or "cuda"
    precision : "auto", "float32" or "bfloat16"
        "auto" takes bfloat16 only where the hardware has it.
    """

    checkpoint: str = "facebook/dinov2-small"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def check_params(self) -> None:
        super().check_params()
        require_extra("deep", type(self).__name__)

    def sources(self) -> Sequence[Path]:
        return changing_folders(self.checkpoint)

    @property
    def place(self) -> Place:
        return Place.choose(self.device, self.precision)

    def check_weights(self, network: Network) -> None:
        """What was learned on top of a checkpoint means nothing on other weights."""
        known = network.fingerprint, network.sampled_fingerprint
        if getattr(self, "weights_", network.fingerprint) not in known:
            raise ModelError(
                f"{self.checkpoint}: has other weights than when this model was trained. "
                "Restore them, or train the model again."
            )
