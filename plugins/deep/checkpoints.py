"""Find a checkpoint's folder. The network is used only while it is not on the disk."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sketchseek import ModelError

from .. import hub

#: A branch on the hub can move, and the shipped models were trained on these commits.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}
_NEEDED = ["config.json", "preprocessor_config.json", "model*.safetensors*", "tokenizer*",
           "special_tokens_map.json", "vocab.json", "merges.txt", "spiece.model"]  # fmt: skip


def folder_of(checkpoint: str) -> Path:
    """``checkpoint`` is a folder, or a name on the hub with an optional ``@revision``."""
    if (folder := Path(checkpoint).expanduser()).is_dir():
        return folder.absolute()
    name, _, revision = checkpoint.partition("@")

    def snapshot(offline: bool) -> Path:
        wanted = revision or REVISIONS.get(name)
        found = hub.client().snapshot_download(
            name, revision=wanted, allow_patterns=_NEEDED, local_files_only=offline
        )
        return Path(found)

    with suppress(OSError, ValueError):
        if any((folder := snapshot(offline=True)).glob("*.safetensors")):
            return folder
    try:
        return snapshot(offline=False)
    except Exception as error:  # the client's own errors have no common base
        raise ModelError(f"the checkpoint {checkpoint!r} cannot be loaded: {error}") from error


def changing_folders(*checkpoints: str) -> list[Path]:
    """Those whose names alone do not fix their content."""
    return [folder_of(n) for n in checkpoints if n not in REVISIONS or Path(n).is_dir()]


def weights_digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:32]
