"""The depth network: a small U-Net on the start of an ImageNet ResNet-18.

From an RGB 0-255 window (N, S, S, 3) it gives `maps` (N, S/2, S/2, 4): the logits that a cell
shows the person and that it shows the head, then the head's and the body's depth behind the eyes
in cm.
"""

from __future__ import annotations

import math
from typing import Any

import keras
from keras import layers

from facialscd.correction.window import INPUT_PX
from facialscd.pipeline.crop_model.backbone import IMAGENET_MEAN, IMAGENET_SD, FoldedConv, residual

_OUTPUT_SCALE = 2.0
_OUTPUT_OFFSETS = [0.0, -1.0, 4.0, 9.0]
_CONTEXT_CHANNELS = 16


def build() -> keras.Model:
    """An untrained network."""
    window = keras.Input((INPUT_PX, INPUT_PX, 3), name="window")
    half, quarter, eighth = (layers.Rescaling(0.25)(x) for x in _encoder(window))
    x = _conv(_conv(eighth, 64, 1), 64, stride=2)
    # The window is aligned on the head, so a dense layer can learn where each part tends to be.
    context = layers.Dense(96, "relu")(layers.Flatten()(_conv(x, _CONTEXT_CHANNELS, 1)))
    shape = (*x.shape[1:3], _CONTEXT_CHANNELS)
    context = layers.Reshape(shape)(layers.Dense(math.prod(shape))(context))
    x = _conv(_conv(layers.Concatenate()([x, context]), 64), 48)
    x = _conv(_conv(_joined(x, eighth), 48), 24)
    x = _conv(_conv(_joined(x, quarter), 24), 16, 1)
    x = layers.Conv2D(4, 3, padding="same", kernel_initializer="zeros")(_joined(x, half))
    maps = layers.Rescaling(_OUTPUT_SCALE, _OUTPUT_OFFSETS, name="maps")(x)
    return keras.Model(window, maps, name="depth_network")


def _conv(x: Any, filters: int, size: int = 3, stride: int = 1) -> Any:
    return layers.Conv2D(
        filters, size, stride, "same", activation="relu", kernel_initializer="he_normal"
    )(x)


def _joined(coarse: Any, fine: Any) -> Any:
    return layers.ReLU()(layers.UpSampling2D()(coarse) + layers.Conv2D(coarse.shape[-1], 1)(fine))


def _encoder(window: Any) -> tuple[Any, Any, Any]:
    """Features at 1/2, 1/4 and 1/8. All but the last block stay as photographs taught them."""
    x = (window - IMAGENET_MEAN.astype("float32")) * (1 / IMAGENET_SD).astype("float32")
    half = layers.ReLU()(FoldedConv(64, 7, 2, name="conv1", trainable=False)(x))
    x = layers.MaxPool2D(3, 2)(layers.ZeroPadding2D(1)(half))
    quarter = residual(residual(x, "layer1.0", 64), "layer1.1", 64)
    x = residual(quarter, "layer2.0", 128, stride=2)
    return half, quarter, residual(x, "layer2.1", 128, learns=True)
