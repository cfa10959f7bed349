"""Pickling and copying graphs of any depth.

Left alone, `pickle` and `deepcopy` would recurse into a node's operands, and then into theirs.
So a node hands them a flat list of stand-ins, operands first. Each stand-in is rebuilt as a Value
whose operands are already there. The pickler's memo keeps the stand-ins alive, so two outputs
saved together still share the nodes they have in common.
"""

import copyreg
from typing import Any
from weakref import WeakValueDictionary

from .graph import by_serial, next_serial
from .passes import clock
from .value import Value

_FIELDS = [name for name in Value.__slots__ if name != "__weakref__"] + ["operation"]


class _StandIn:
    __slots__ = ("__weakref__", "node")

    def __init__(self, node: Value) -> None:
        self.node = node
        _stand_ins[id(node)] = self

    def __reduce__(self) -> tuple[Any, ...]:
        node = self.node
        operands = [x if type(x) is float else _stand_in(x) for x in node.operands]
        fields = {name: getattr(node, name) for name in _FIELDS if hasattr(node, name)}
        if "aside" in fields:
            fields["aside"] = tuple(map(_stand_in, node.aside))
        return _rebuild, (operands, fields)


_stand_ins: WeakValueDictionary[int, _StandIn] = WeakValueDictionary()


def _stand_in(node: Value) -> _StandIn:
    return _stand_ins.get(id(node)) or _StandIn(node)


def _rebuild(operands: list[Any], fields: dict[str, Any]) -> Value:
    node = object.__new__(Value)
    node.operands, node.serial = tuple(operands), next_serial()
    for name, field in fields.items():
        setattr(node, name, field)
    clock.now = max(clock.now, node._stamp)  # the stamps may come from another process
    clock.tick()
    return node


def _last(*nodes: Any) -> Any:
    last = nodes[-1]
    if isinstance(last, _StandIn):  # copy.copy passes stand-ins on as they are
        operands, fields = last.node.operands, last.__reduce__()[1][1]
        return _rebuild(list(operands), fields | {"aside": getattr(last.node, "aside", ())})
    return last


def _reduce(output: Value) -> tuple[Any, ...]:
    nodes, seen = [output], {output}
    for node in nodes:
        for parent in (*node.parents, *getattr(node, "aside", ())):
            if parent not in seen and id(parent) not in _stand_ins:
                seen.add(parent)
                nodes.append(parent)
    return _last, tuple(map(_stand_in, sorted(nodes, key=by_serial)))


copyreg.pickle(Value, _reduce)
