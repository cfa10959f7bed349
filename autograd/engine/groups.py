"""Labels and groups: what a user says about nodes, for the views to show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .derivatives import as_values
from .value import Value


@dataclass(frozen=True, eq=False)
class Group:
    """Nodes that a drawing can fold into one box. `draw(level=kind)` folds all of one kind."""

    name: str
    kind: str = "group"


def groups_of(node: Value) -> tuple[Group, ...]:
    """Return the groups that hold a node, outermost first."""
    return getattr(node, "groups", ())


def group(
    name: str,
    nodes: Value | Iterable[Value],
    *,
    inputs: Iterable[Value] | None = None,
    kind: str = "group",
) -> Group:
    """Put nodes in a group, around any groups that they are in already.

    With `inputs`, the group also takes all that `nodes` are computed from, short of those inputs.
    """
    members = as_values(nodes, "Each member of a group")
    if inputs is not None:
        members = computed_from(members, inputs)
    new = Group(str(name), kind)
    for node in members:  # a cell that runs twice replaces its group rather than nesting it
        node.groups = (new, *[old for old in groups_of(node) if old.name != new.name])
    return new


def computed_from(outputs: Iterable[Value], inputs: Iterable[Value]) -> list[Value]:
    """Return the outputs and the nodes behind them, stopping short of `inputs`."""
    members = list(dict.fromkeys(outputs))
    seen = {*members, *inputs}
    for node in members:
        for parent in node.parents:
            if parent not in seen:
                seen.add(parent)
                members.append(parent)
    return members


def autolabel(variables: Mapping[str, object]) -> None:
    """Label unlabelled Values after the variables that hold them: `autolabel(locals())`.

    Entries of lists and tuples get their index, as in w0 and w1, or W0_1 for a list of lists.
    """
    named = [(name, x) for name, x in variables.items() if not name.startswith("_")]
    for separator in ("", "_", None):  # plain variables first, so that they win over list entries
        for name, x in named:
            if isinstance(x, Value) and x.label is None:
                x.label = name
        named = [
            (f"{name}{separator or '_' * name[-1].isdigit()}{i}", entry)
            for name, x in named
            if separator is not None and isinstance(x, (list, tuple))
            for i, entry in enumerate(x)
        ]
