"""A user's module, with layers that Brinell's own models do not have."""

SOURCE = """
import numpy as np
from torch import nn

class Net(nn.Module):
    def __init__(self, num_classes, width=4):
        super().__init__()
        self.filters, self.head = nn.Conv2d(1, width, (2, 32), 16), nn.LazyLinear(num_classes)

    def forward(self, x):
        hidden = self.filters(x.repeat(1, 2, 1)[:, None]).abs()
        return self.head(hidden.view(x.shape[0], -1, hidden.shape[-1]).mean(-1))

def read(path):
    return np.fromfile(path, "<f4")
"""
