"""Assemble an ONNX graph node by node."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

OPSET = 17
_IR_VERSION = 8


def fuse_operators(path: Path) -> None:
    """Rewrite a network with the fusions that onnxruntime would otherwise redo at every start.

    Those that depend on the processor are still left to it.
    """
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    model = onnx.load(path)
    # It imports every operator set that it knows, and an older release would refuse some.
    domains = {node.domain for node in model.graph.node}
    opsets = sorted((one for one in model.opset_import if one.domain in domains), key=str)
    del model.opset_import[:]
    model.opset_import.extend(opsets)
    model.graph.initializer.sort(key=lambda tensor: tensor.name)
    del model.graph.value_info[:]
    onnx.save(model, path)


class Graph:
    """A graph with one input: by default `pixels`, uint8 RGB (batch, height, width, 3)."""

    def __init__(self, shape: Sequence[int | str | None], floats: str | None = None) -> None:
        """`floats` names an input of float32, of exactly this shape."""
        self._input = (
            helper.make_tensor_value_info(floats, onnx.TensorProto.FLOAT, shape)
            if floats
            else helper.make_tensor_value_info("pixels", onnx.TensorProto.UINT8, [*shape, 3])
        )
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def planes(self) -> str:
        """The input as floats from 0 to 255, (batch, 3, height, width)."""
        turned = self.add("Transpose", "pixels", perm=[0, 3, 1, 2])
        return self.add("Cast", turned, to=onnx.TensorProto.FLOAT)

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Append a node and name its output. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def prelu(self, x: str, slopes: np.ndarray) -> str:
        """A PReLU of a feature map, as x + (1 - slope) relu(-x).

        Written with depthwise convolutions, it stays in onnxruntime's blocked layout, which the
        PRelu operator would have to leave and re-enter.
        """
        gains = 1 - slopes.astype(np.float32).reshape(-1, 1, 1, 1)
        negative = self.add("Relu", self.add("Conv", x, -np.ones_like(gains), group=len(gains)))
        return self.add("Add", x, self.add("Conv", negative, gains, group=len(gains)))

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """Write the part of the graph that `outputs` (public name to node) depend on."""
        nodes = [helper.make_node("Identity", [node], [name]) for name, node in outputs.items()]
        needed = set(outputs.values())
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                nodes.insert(0, node)
                needed.update(node.input)
        graph = helper.make_graph(
            nodes,
            path.stem,
            [self._input],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            [constant for constant in self._constants if constant.name in needed],
        )
        opsets = [helper.make_opsetid("", OPSET)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION), path)
        fuse_operators(path)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name
