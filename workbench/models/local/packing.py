"""Lays out a model's weights for fast inference on a CPU. `pack` is its one entry.

PyTorch offers this only through its compiler, which needs a C++ toolchain and minutes to start. So this module, and no
other, calls the two private oneDNN operators that the compiler would.
"""

import platform

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_TYPICAL_TOKENS = 64


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once for oneDNN, not on every call: over twice as fast in a batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _TYPICAL_TOKENS)
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")
        return result


def pack(model: nn.Module, device: torch.device) -> None:
    """Packs the model's linear layers, where the machine can. It then gives no gradients."""
    if (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and platform.machine().lower() in ("x86_64", "amd64")
    ):
        _pack(model)


def _pack(module: nn.Module) -> None:
    for name in [name for name, _ in module.named_children()]:
        child = module.get_submodule(name)
        if type(child) is nn.Linear:
            setattr(module, name, PackedLinear(child.weight, child.bias))
        elif type(child) is Conv1D:
            setattr(module, name, PackedLinear(child.weight.T, child.bias))
        else:
            _pack(child)
