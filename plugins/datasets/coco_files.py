"""What the readers of COCO's outlines and of its captions share: finding files and photos."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePosixPath

from sketchseek import IMAGE_SUFFIXES, File, InputError, Source, unknown

from .splits import kind_of, part_in


def files_with(source: Source, *keys: bytes, among: int | None = None) -> Iterator[File]:
    some = islice((file for file in source.files if file.suffix == ".json"), among)
    return (file for file in some if any(map(file.read_bytes().__contains__, keys)))


def chosen_files(source: Source, names: Sequence[str]) -> list[File]:
    """The JSON files whose paths end in these names."""
    files, chosen = [file for file in source.files if file.suffix == ".json"], []
    for name in names:
        own = [file for file in files if f"/{file.name}".endswith(f"/{name}")]
        if not own:
            known = {file.name.name for file in files}
            raise InputError(f"{source.path}: {unknown('annotation file', name, known)}")
        chosen += own
    return chosen


def part_of(file: File) -> str:
    """The split that a file's name tells, or else its folder's, or else just its name."""
    # A set's own folder, such as "my-test-set", says nothing of its parts.
    folders = [name for name in reversed(file.name.parts[:-1]) if part_in(name) == name]
    return part_in(file.name.stem) or next(iter(folders), file.name.stem)


@contextmanager
def reading(file: File) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{file.path}: is not valid COCO JSON: {error!r}") from error


class PhotoFinder:
    """Looks up the photos that annotations name."""

    def __init__(self, source: Source) -> None:
        self._by_stem = defaultdict(list)
        for file in source.files:
            if file.suffix in IMAGE_SUFFIXES:
                self._by_stem[file.name.stem].append(file)

    def in_folder(self, name: str) -> dict[str, File]:
        files = (file for own in self._by_stem.values() for file in own)
        return {f.name.name: f for f in files if f.suffix == ".png" and f.name.parent.name == name}

    def find(
        self, file_name: str, annotations: File, masks: Mapping[str, File] | None = None
    ) -> tuple[File, str]:
        """The photo, and a name that no other has. Among namesakes, the folder has to tell."""
        written = PurePosixPath(file_name.replace("\\", "/"))
        alike = [f for f in self._by_stem[written.stem] if (masks or {}).get(f.name.name) is not f]
        namesakes = [file for file in alike if file.name.name == written.name]
        if not namesakes:
            raise InputError(
                f"{annotations.path}: names the photo {written.name}, which is not in the data set"
            )
        part, own = part_of(annotations), annotations.name
        folders = (*written.parts[-2:-1], own.parent.name, own.stem.split("_")[-1])
        for found in (
            namesakes,
            *([f for f in namesakes if f.name.parent.name == name] for name in folders),
            [
                f
                for f in namesakes
                if kind_of(part) and kind_of(part) in map(kind_of, f.name.parts[-3:-1])
            ],
        ):
            if len(found) == 1:
                return found[0], self._name(found[0], alike)
        raise InputError(
            f"{annotations.path}: {written} could be {namesakes[0].name} or {namesakes[1].name}"
        )

    @staticmethod
    def _name(photo: File, alike: Sequence[File]) -> str:
        if any(f is not photo and f.name.parent == photo.name.parent for f in alike):
            return str(photo.name)
        has_namesake = any(f is not photo and f.name.name == photo.name.name for f in alike)
        return str(photo.name.with_suffix("")) if has_namesake else photo.name.stem
