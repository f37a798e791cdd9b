"""One file per network, and the blocks that they share."""

from brinell.models.blocks import EfficientChannelAttention, GEBlock, GhostModule
from brinell.models.cost import gflops, parameter_count
from brinell.models.network import ChannelGroup, Network, NetworkConfig, Solvable
from brinell.models.recipe import Recipe
from brinell.models.registry import MODELS, Model, model_named

__all__ = [
    "MODELS",
    "ChannelGroup",
    "EfficientChannelAttention",
    "GEBlock",
    "GhostModule",
    "Model",
    "Network",
    "NetworkConfig",
    "Recipe",
    "Solvable",
    "gflops",
    "model_named",
    "parameter_count",
]
