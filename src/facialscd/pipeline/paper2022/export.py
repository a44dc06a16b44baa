"""The `paper` networks as a model bundle.

A plain stack of layers needs no converter: on `quick` this takes 0.5 s, against tf2onnx's 14 s.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from facialscd.inference.networks import whole_frame
from facialscd.pipeline.crop_model.export.graph import Graph
from facialscd.pipeline.paper2022.fitting import weights as paper_weights
from facialscd.pipeline.paper2022.fitting.weights import CM_PER_MM, Layer, Weights

LICENCE = "MIT; started from torchvision's VGG-16 (BSD-3-Clause)"


def export_networks(
    imagenet: Weights, heads: Mapping[int, Weights], frozen_blocks: int, folder: Path
) -> list[str]:
    """Write the shared trunk and each focal length's head. Returns the files' names."""
    frozen, learnt = paper_weights.trunk_and_head(frozen_blocks)
    trunk = Graph([None] * 4, "frame")
    x = trunk.add("Div", trunk.add("Sub", "frame", paper_weights.MEAN), paper_weights.SD)
    x = _stack(trunk, trunk.add("Transpose", x, perm=[0, 3, 1, 2]), frozen, imagenet)
    trunk.save(folder / whole_frame.TRUNK, {"features": x})
    for focal_35mm, weights in heads.items():
        head = Graph([None] * 4, "features")
        x = head.add("Mul", _stack(head, "features", learnt, weights), CM_PER_MM * focal_35mm)
        head.save(folder / whole_frame.network_file(focal_35mm), {"distance_cm": x})
    return [whole_frame.TRUNK, *map(whole_frame.network_file, heads)]


def _stack(graph: Graph, x: str, layers: Sequence[Layer], weights: Weights) -> str:
    for layer in layers:
        if layer.kind == "pool":
            x = graph.add("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
            continue
        kernel, bias = weights[f"{layer.name}.kernel"], weights[f"{layer.name}.bias"]
        if layer.kind == "conv":
            x = graph.add("Conv", x, kernel.transpose(3, 2, 0, 1), bias, pads=[1, 1, 1, 1])
        else:
            if layer.name == "dense1":
                x = graph.add("Flatten", graph.add("Transpose", x, perm=[0, 2, 3, 1]))
            x = graph.add("Gemm", x, kernel, bias)
        x = x if layer.kind == "output" else graph.add("Relu", x)
    return x
