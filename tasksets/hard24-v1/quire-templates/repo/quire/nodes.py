"""A parsed template. A body is a list of nodes and plain strings."""

from dataclasses import dataclass, field


@dataclass
class Output:
    value: object


@dataclass
class If:
    test: object
    body: list
    otherwise: list


@dataclass
class For:
    variable: str
    items: object
    body: list


@dataclass
class Include:
    target: object


@dataclass
class Block:
    name: str
    body: list


@dataclass
class Macro:
    name: str
    parameters: list
    body: list


@dataclass
class Template:
    name: str
    body: list = field(default_factory=list)
    parent: str | None = None
    blocks: dict = field(default_factory=dict)
    macros: dict = field(default_factory=dict)
    imports: dict = field(default_factory=dict)
