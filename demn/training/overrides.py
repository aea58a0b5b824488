"""`--set NAME=VALUE`, for the settings of any recipe."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from pydantic import ValidationError

from demn.errors import DemnError
from demn.model.config import Frozen


class Overridable(Frozen):
    def changed(self, assignments: Iterable[str]) -> Self:
        """Applies `path=value` changes. A path may be cut to any ending that is unambiguous,
        and a value is JSON or a bare word."""
        tree = self.model_dump(mode="json")
        for assignment in assignments:
            name, _, text = assignment.partition("=")
            leaves = list(_leaves(tree))
            matches = [leaf for leaf in leaves if f".{leaf[0]}".endswith(f".{name}")]
            if len(matches) != 1:
                options = [path for path, _, _ in matches] or sorted({key for *_, key in leaves})
                count = len(matches) or "no"
                raise DemnError(f"--set {name} names {count} settings: use {', '.join(options)}.")
            [(_, parent, key)] = matches
            was_text, parent[key] = isinstance(parent[key], str), text
            with suppress(ValueError):
                parent[key] = text if was_text else json.loads(text)
        try:
            return self.model_validate(tree)
        except ValidationError as error:
            first = error.errors()[0]
            raise DemnError(f"--set {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def _leaves(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any], str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, tree, key
