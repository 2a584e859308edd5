"""Look fields up in a config. A field is checked only when it is used, and a message names it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from typing import Any, NoReturn

from bounds.auditing.parsing import Repeated, mapping
from bounds.calculator.reading import Domain, read
from bounds.errors import InputError

_REFERENCE = re.compile(r"\$\{\s*([\w.-]+)\s*\}")
_LONGEST_CHAIN = 5
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "none", "")
_CONTAINERS = (Mapping, list, tuple, Repeated)


@dataclass(frozen=True)
class Field:
    """A value as it was saved, and where. It is None where the field is absent or empty."""

    file: str
    name: str
    value: Any
    default_of: str = ""
    """The tool whose default this is, if the file has no value."""
    trouble: str = ""
    """Why the value cannot be used."""

    def __bool__(self) -> bool:
        return self.value is not None

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(self.file, f"{self.name}: {cause}")

    def otherwise(self, default: Any, tool: str) -> "Field":
        return self if self or default is None else replace(self, value=default, default_of=tool)

    @property
    def is_auto(self) -> bool:
        return isinstance(self.value, str) and self.value.strip().lower() == "auto"

    def text(self) -> str:
        """A single value as text. An enum counts as its value, and YAML saves that in a list of one."""
        if self.trouble:
            self.refuse(self.trouble)
        value = self.value[0] if isinstance(self.value, list) and len(self.value) == 1 else self.value
        if isinstance(value, _CONTAINERS):
            self.refuse("must be a single value, not a list or a block")
        return "" if value is None else str(value.value if isinstance(value, Enum) else value).strip()

    def word(self) -> str:
        """A name from a fixed set, which may be saved as `OptimizerNames.ADAMW_TORCH`."""
        return unicodedata.normalize("NFKC", self.text()[-200:]).rstrip(".").rpartition(".")[2].lower()

    def flag(self) -> bool:
        text = self.text().lower()
        if text not in _TRUE + _FALSE:
            self.refuse(f"must be true or false, not {text[:80]!r}")
        return text in _TRUE

    def number(self, domain: Domain | None = None) -> Fraction:
        text = self.text()
        try:
            return read(self.name, text, domain)
        except InputError as error:
            self.refuse(error.cause)

    def is_positive(self) -> bool:
        """Whether an amount is switched on. Tools switch one off with null, false, 0 or −1."""
        return self.text().lower() not in (*_FALSE, "inf", ".inf") and self.number() > 0

    def pair(self) -> tuple["Field", "Field"]:
        """The two betas, from a list or from text such as `(0.9, 0.95)`."""
        if not self or self.is_auto or self.trouble:
            return self, self
        items = self.value.strip(" ()[]").split(",") if isinstance(self.value, str) else self.value
        if not isinstance(items, list | tuple) or len(items) != 2:
            items = [self.value] * 2
            self = replace(self, trouble="must be a pair, such as [0.9, 0.999]")
        return replace(self, value=items[0]), replace(self, value=items[1])


class Document:
    """A parsed config. Keys match whatever their case, and with - or _ between words."""

    def __init__(self, file: str, tree: Any) -> None:
        if not isinstance(tree, Mapping) or not tree:
            raise InputError(file, "holds no `name: value` fields, such as learning_rate or optimizer")
        self.file, self._tree = file, tree
        self._blocks: dict[int, dict[str, Any]] = {}

    def __call__(self, *paths: str) -> Field:
        """The field at the first of the dotted `paths` that has a value."""
        fields = [self._field(path) for path in paths]
        return next(filter(None, fields), fields[0])

    def has(self, *paths: str) -> bool:
        """Whether any of the fields is there, even if it is empty."""
        return any(self._find(path, 0, missing=self) is not self for path in paths)

    def _field(self, path: str) -> Field:
        value = self._find(path, 0)
        trouble = ""
        if isinstance(value, Repeated):
            trouble = "appears more than once, with different values: keep one"
        elif isinstance(value, str) and "${" in value:
            trouble = f"{value[:80]!r} cannot be resolved from this file: write the value itself"
        elif isinstance(value, list) and len(value) == 2:
            value = [self._resolve(item, 0) for item in value]
        return Field(self.file, path, value, trouble=trouble)

    def _find(self, path: str, hops: int, missing: object = None) -> Any:
        node = self._tree
        for key in map(_key, path.split(".")):
            if isinstance(node, Repeated):
                return node
            if not isinstance(node, Mapping) or key not in self._block(node):
                return missing
            node = self._resolve(self._block(node)[key], hops)
        return node

    def _block(self, node: Mapping[Any, Any]) -> dict[str, Any]:
        if id(node) not in self._blocks:
            self._blocks[id(node)] = mapping([(_key(str(key)), value) for key, value in node.items()])
        return self._blocks[id(node)]

    def _resolve(self, value: Any, hops: int) -> Any:
        if isinstance(value, Repeated) and all(_same(value.values[0], other) for other in value.values):
            value = value.values[0]
        if isinstance(value, Mapping) and "value" in value and value.keys() <= {"value", "desc"}:
            value = value["value"]  # as Weights & Biases saves every field
        if isinstance(value, str) and hops < _LONGEST_CHAIN and (match := _REFERENCE.fullmatch(value)):
            return self._find(match[1], hops + 1, missing=value) if match[1].count(".") < 4 else value
        return value


def _key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _same(one: Any, other: Any) -> bool:
    """Equality that never descends into nested containers, which aliases can make enormous."""
    if isinstance(one, list) and any(isinstance(item, _CONTAINERS) for item in one):
        return False
    return not isinstance(one, Mapping) and bool(one == other)
