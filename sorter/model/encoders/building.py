"""Builds an ONNX graph node by node. Only a conversion imports this: onnx is slow to load."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from sorter.model.storage import Arrays

MICROSOFT = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

Shapes = Mapping[str, Sequence[int | str]]
"""By a value's name. A word stands for a size that varies."""


class GraphBuilder:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: Arrays = {}

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Takes the names of earlier values, or constants. Gives the name of the result."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                names.append(f"c{len(self.constants)}")
                self.constants[names[-1]] = np.ascontiguousarray(value)
            else:
                names.append(value)
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialised(self, name: str, inputs: Shapes, outputs: Shapes) -> NDArray[np.uint8]:
        """The graph with all its constants in it."""
        return self._serialised(name, inputs, outputs, {})

    def in_parts(self, name: str, inputs: Shapes, outputs: Shapes) -> Arrays:
        """The "graph", and beside it its matrices, which then load without being parsed."""
        apart = {key: it for key, it in self.constants.items() if it.ndim == 2}
        return {"graph": self._serialised(name, inputs, outputs, apart), **apart}

    def _serialised(
        self, name: str, inputs: Shapes, outputs: Shapes, apart: Arrays
    ) -> NDArray[np.uint8]:
        constants = [
            _placeholder(it, key) if key in apart else numpy_helper.from_array(it, key)
            for key, it in self.constants.items()
        ]
        taken, given = (
            [helper.make_tensor_value_info(it, TensorProto.FLOAT, shapes[it]) for it in shapes]
            for shapes in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes, name, taken, given, constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        return np.frombuffer(model.SerializeToString(), np.uint8)


def _placeholder(array: NDArray[Any], name: str) -> TensorProto:
    """Stands for a constant that the session is handed as it loads."""
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(
        name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value=name)
    return tensor
