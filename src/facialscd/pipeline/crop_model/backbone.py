"""The first three stages of ResNet-18, with ImageNet's batch statistics folded into the kernels.

Without batch normalisation and the fourth stage, a training step costs less than half as much on
a CPU, and the weights are a quarter of the size. The stem and the first stage are frozen, which
saves a further fifth and keeps features that were learnt on real photographs.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops
from safetensors.numpy import load_file

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406]) * 255
IMAGENET_SD = np.array([0.229, 0.224, 0.225]) * 255
_KERNEL_RMS = 0.05


class FoldedConv(keras.layers.Layer):
    """A convolution padded as in PyTorch, with a fixed gain per output channel.

    The gain takes up the scale of the folded kernel, so one learning rate suits every channel.
    """

    def __init__(self, filters: int, size: int, stride: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.filters, self.size, self.stride = filters, size, stride

    def build(self, shape: tuple[int, ...]) -> None:
        kernel_shape = (self.size, self.size, shape[-1], self.filters)
        self.kernel = self.add_weight(kernel_shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias")
        self.gain = self.add_weight((self.filters,), "ones", name="gain", trainable=False)

    def call(self, x: Any) -> Any:
        padding = "same"
        if self.stride > 1 and self.size > 1:
            margin = (self.size // 2,) * 2
            x, padding = ops.pad(x, ((0, 0), margin, margin, (0, 0))), "valid"
        return ops.conv(x, self.kernel * self.gain, self.stride, padding) + self.bias


def features(crop: Any, precision: str) -> tuple[Any, Any]:
    """Feature maps at 1/8 (128 channels) and 1/16 (256 channels) of an RGB 0-255 input.

    `precision` names the Keras dtype policy in which they are computed.
    """
    # One mean and sd for all three channels, which onnxruntime applies much faster.
    x = (crop - float(IMAGENET_MEAN.mean())) * float(1 / IMAGENET_SD.mean())
    x = FoldedConv(64, 7, 2, name="conv1", trainable=False, dtype=precision)(x)
    x = keras.layers.ZeroPadding2D(1, dtype=precision)(keras.layers.ReLU(dtype=precision)(x))
    x = keras.layers.MaxPool2D(3, 2, dtype=precision)(x)
    stages = []
    for stage, filters in enumerate((64, 128, 256), start=1):
        for block in range(2):
            stride = 2 if stage > 1 and block == 0 else 1
            x = residual(x, f"layer{stage}.{block}", filters, stride, stage > 1, precision)
        stages.append(x)
    return stages[1], stages[2]


def residual(
    x: Any, name: str, filters: int, stride: int = 1, learns: bool = False, dtype: str = "float32"
) -> Any:
    """ResNet's basic block, under timm's `name` for it."""
    conv, relu = partial(FoldedConv, filters, trainable=learns, dtype=dtype), keras.layers.ReLU
    y = relu(dtype=dtype)(conv(3, stride, name=f"{name}.conv1")(x))
    y = conv(3, 1, name=f"{name}.conv2")(y)
    if stride > 1:
        x = conv(1, stride, name=f"{name}.downsample.0")(x)
    return relu(dtype=dtype)(x + y)


def load_imagenet(model: keras.Model, weights_file: Path) -> None:
    """Fill the backbone inside `model` from timm's ResNet-18 safetensors file."""
    weights = load_file(weights_file)
    for layer in model.layers:
        if not isinstance(layer, FoldedConv):
            continue
        norm = layer.name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        kernel = weights[f"{layer.name}.weight"].transpose(2, 3, 1, 0) * scale
        rms = np.sqrt((kernel**2).mean(axis=(0, 1, 2)))
        gain = np.maximum(rms, 0.1 * rms.mean()) / _KERNEL_RMS
        layer.kernel.assign(kernel / gain)
        layer.gain.assign(gain)
        layer.bias.assign(weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale)
