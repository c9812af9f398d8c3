"""Decide, for every reader, which parts of a data set train and which are held out."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from sketchseek import InputError, say_once, unknown

#: The parts that fill each role, as in ``{train: [train, val], test: test}``.
Splits = Mapping[str, str | int | Sequence[str | int]] | None

_USES = {
    "train": "for training",
    "test": "for testing",
    "database": "to be searched",
    "queries": "as queries",
}
_KINDS = {
    word: kind
    for kind, words in {
        "train": "train training",
        "trainval": "trainval",
        "validation": "val valid validation minival dev",
        "test": "test testing",
        "database": "database db gallery retrieval",
        "queries": "query queries",
    }.items()
    for word in words.split()
}
_WORD = re.compile(r"([A-Z]?[a-z]+?|[A-Z]+?)(?:set|SET)?(?![a-z])(?:(?<![A-Z])|(?![A-Z]))(\d*)")


def part_in(name: str) -> str:
    """The words of a name that speak of a split: "val2017" for ``instances_val2017``."""
    return "-".join(m[0] for m in _WORD.finditer(name) if m[1].lower() in _KINDS)


def kind_of(part: str) -> str | None:
    """What a part's name says that it is for, if it says one thing."""
    kinds = {_KINDS.get(word.lower()) for word, _ in _WORD.findall(part)} - {None}
    if kinds == {"train", "validation"}:
        return "trainval"
    return kinds.pop() if len(kinds) == 1 else None


def part_depths(folders: Collection[tuple[str, ...]], below: int = 0) -> list[int]:
    """The depths at which folders that lie side by side are the parts of a split.

    "train" alone may be a class. "test" may be one too, unless it has ``below`` levels under it.
    """

    def are_parts(depth: int) -> bool:
        names = {folder[depth] for folder in folders if len(folder) > depth}
        deep = {folder[depth] for folder in folders if len(folder) > depth + below}
        is_held_out = any(_KINDS.get(name.lower()) in ("test", "validation") for name in deep)
        most = 2 * sum(kind_of(name) is not None for name in names) > len(names)
        return len(names) > 1 and (most or is_held_out)

    return list(filter(are_parts, range(max(map(len, folders), default=0))))


def by_folder[Item](items: Iterable[tuple[Item, str]]) -> dict[str, list[Item]]:
    """Items by the part that their paths put them in."""
    rows = [(item, tuple(path.split("/")[:-1])) for item, path in items]
    depths, parts = part_depths({folder for _, folder in rows}), defaultdict(list)
    for item, folder in rows:
        parts["".join(folder[depth] for depth in depths[:1] if depth < len(folder))].append(item)
    return parts


def decide[Item](
    where: object,
    parts: Mapping[str, Sequence[Item]],
    given: Splits = None,
    everything: Iterable[Item] = (),
    name: Callable[[Item], str] = str,
) -> dict[str, list[Item]]:
    """The items of each role, or all of them under "" where the data has no split.

    ``parts`` holds the items of each folder, file or list, by its name. Items of ``everything``
    that are in no part train, unless a part does.
    """
    listed = {item for items in parts.values() for item in items}
    rest = [item for item in everything if item not in listed]
    roles = _by_name(where, parts, bool(rest)) if given is None else _as_given(where, parts, given)
    if not roles:
        return {"": list(dict.fromkeys([*(i for items in parts.values() for i in items), *rest]))}
    found = {
        role: list(dict.fromkeys(item for part in own for item in parts[part]))
        for role, own in roles.items()
    }
    said = [f"{_counted(parts, own)} {_USES[role]}" for role, own in roles.items()]
    if rest and "train" not in found:
        found["train"] = rest
        said.insert(0, f"{len(rest):,} in no list for training")
    if unused := [part for part in parts if not any(part in own for own in roles.values())]:
        said.append(f"leaving out {_counted(parts, unused)}")
    held_out = {*found.get("test", ()), *found.get("queries", ())}
    for item in filter(held_out.__contains__, found.get("train", ())):
        raise InputError(f"{where}: {name(item)} is listed both for training and for testing")
    say_once(f"{where}: has {'; '.join(said)}")
    return {"": found["train"]} if found.keys() == {"train"} else found


def require_names(where: object, parts: Collection[str], given: Splits) -> None:
    """For parts that are surely splits, which must not be run together for lack of usual names."""
    if given is None and len(parts) > 1 and not any(map(kind_of, parts)):
        first, second, *_ = names = sorted(parts)
        raise InputError(
            f"{where}: has the splits {', '.join(names)}. Say which to use with the key `splits`, "
            f"as in --set 'dataset.splits={{train: {first}, test: {second}}}'"
        )


def in_order[Item](roles: Mapping[str, Sequence[Item]]) -> tuple[list[Item], list[str] | None]:
    """The items of all roles, and the split of each as an ``ItemSet`` takes it."""
    items = [item for own in roles.values() for item in own]
    return items, None if "" in roles else [role for role, own in roles.items() for _ in own]


def _by_name(
    where: object, parts: Mapping[str, Collection[object]], has_rest: bool
) -> dict[str, list[str]]:
    kinds = defaultdict(list)
    for part in parts:
        kinds[kind_of(part)].append(part)

    def ambiguous(problem: str) -> InputError:
        train, *others = sorted(parts, key=lambda p: kind_of(p) not in ("train", "trainval"))
        example = f"train: {train}" + (f", test: {others[-1]}" if others else "")
        return InputError(
            f"{where}: has {_counted(parts, parts)}, and {problem}. Say which to use with the key "
            f"`splits`, as in --set 'dataset.splits={{{example}}}'"
        )

    if kinds.keys() <= {None}:
        return {}
    if None in kinds:
        raise ambiguous(f"it is not clear what {kinds[None][0] or 'the rest'} is for")
    for part in (part for part, items in parts.items() if not items):
        raise ambiguous(f"{part} is empty")
    for own in kinds.values():
        if len(own) > 1:
            raise ambiguous(f"{own[0]} and {own[1]} are named for the same use")
    tested = "test" if kinds.keys() & {"test", "queries"} else "validation"
    if "train" not in kinds and "trainval" in kinds and tested == "validation" in kinds:
        raise ambiguous(f"{kinds['validation'][0]} may be inside {kinds['trainval'][0]}")
    roles = {
        "train": kinds.get("train") or kinds.get("trainval"),
        "test": kinds.get(tested),
        "database": kinds.get("database"),
        "queries": kinds.get("queries"),
    }
    if not (roles["train"] or roles["database"] or has_rest):
        raise ambiguous("nothing is named for training")
    return {role: own for role, own in roles.items() if own}


def _as_given(
    where: object, parts: Collection[str], given: Mapping[str, object]
) -> dict[str, list[str]]:
    roles = {}
    for role, names in given.items():
        if role not in _USES:
            raise InputError(f"{where}: in `splits`: {unknown('role', role, _USES)}")
        roles[role] = as_list(names)
        for name in set(roles[role]) - set(parts):
            raise InputError(f"{where}: in `splits`: {unknown('part', name, parts)}")
    return roles


def as_list(names: object) -> list[str]:
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]


def _counted(parts: Mapping[str, Collection[object]], names: Iterable[str]) -> str:
    return ", ".join(f"{name or 'no name'} ({len(parts[name]):,})" for name in names)
