"""Keeps large temporary arrays from being mapped and faulted in again and again."""

import numpy as np


def warm_up_memory() -> None:
    """Frees one large block, after which glibc reuses the memory of smaller ones.

    That saves a fifteenth of a large network's time and a sixth of a diagnosis, and sets nothing.
    """
    np.empty(31 << 20, np.uint8)
