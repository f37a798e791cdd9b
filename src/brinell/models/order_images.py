"""MTFL-Net's vibration front end where the speed is known: an STFT of each band's envelope.

A fault's rhythm then lies in the same rows on every machine and at every speed.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from brinell._support.settings import Settings
from brinell.frontends import Inputs
from brinell.models.network import constant
from brinell.models.packet_images import BANDS, PacketBands, PictureSettings, heights

_BLOCKS = 16


class OrderPictureSettings(Settings):
    """A row is the highest of several lines. `taper` is a column's deviation, in windows."""

    highest_order: PositiveFloat = 16.0
    lines_a_row: PositiveInt = 4
    most_frames: PositiveInt = 1024
    taper: PositiveFloat = 0.3
    # Over the power that an envelope of noise has at each line.
    lowest_db: float = 0.0
    highest_db: float = 20.0


class OrderImages(PacketBands):
    """Windows and their speed to (batch, channels * bands, shaft order, time), from 0 to 1.

    The row of order 0 holds the band's level, which no other row depends on.
    """

    row_orders: Tensor
    line_orders: Tensor
    tapers: Tensor

    def __init__(
        self,
        settings: OrderPictureSettings,
        pictures: PictureSettings,
        *,
        inputs: Inputs,
        bands: Sequence[int],
        levels: Sequence[float],
        size: int,
    ) -> None:
        super().__init__(pictures.wavelet, window=inputs.window, bands=bands, levels=levels)
        self.settings, self.pictures, self.size = settings, pictures, size
        self.frames = math.gcd(inputs.window // BANDS, settings.most_frames)
        self.frame_minutes = inputs.seconds / self.frames / 60
        row, lines = settings.highest_order / size, settings.lines_a_row
        constant(self, "row_orders", row * np.arange(1, size))
        constant(self, "line_orders", row * np.arange(lines)[:, None] / lines)
        blocks, columns = (np.arange(_BLOCKS) + 0.5) / _BLOCKS, np.linspace(0.25, 0.75, size)
        tapers = np.exp(-0.5 * np.square((blocks[:, None] - columns) / settings.taper))
        constant(self, "tapers", tapers / np.sqrt((tapers**2).sum(axis=0) * self.frames / _BLOCKS))

    def forward(self, windows: Tensor, rpm: Tensor) -> Tensor:
        sizes = self.scaled_bands(windows).abs()
        hop = self.window // BANDS // self.frames
        envelope = sizes.reshape(-1, self.planes, self.frames, hop).mean(dim=-1)
        level = envelope.mean(dim=-1, keepdim=True)
        swing = envelope - level
        swing = swing / (swing * swing + 1e-12).mean(dim=-1, keepdim=True).sqrt()
        blocks = swing.reshape(-1, self.planes, _BLOCKS, self.frames // _BLOCKS).transpose(1, 2)
        by_block = self._transform(blocks, self._angles(rpm)).flatten(2)
        by_column = by_block.transpose(1, 2) @ self.tapers
        parts = by_column.reshape(
            -1, 2, self.planes, self.settings.lines_a_row, (self.size - 1) * self.size
        )
        power = (parts[:, 0] * parts[:, 0] + parts[:, 1] * parts[:, 1]).amax(dim=2)
        power = power.reshape(-1, self.planes, self.size - 1, self.size)
        rows = heights(power, self.settings.lowest_db, self.settings.highest_db)
        first = heights(level * level, self.pictures.lowest_db, self.pictures.highest_db)
        return torch.cat([first[..., None].expand(-1, -1, -1, self.size), rows], dim=2)

    def _transform(self, blocks: Tensor, angles: Tensor) -> Tensor:
        """Each block's Fourier sums, as (batch, blocks, 2 * planes * lines of a row, rows).

        A line's order is its row's plus its own within the row. Turning by the two in turn takes
        far fewer sines.
        """
        fine = angles[:, :, None, None, :] * self.line_orders
        real, imaginary = (
            (blocks[:, :, :, None] * w).flatten(2, 3) for w in (fine.cos(), fine.sin())
        )
        turned = torch.cat([torch.cat([real, -imaginary], 3), torch.cat([imaginary, real], 3)], 2)
        coarse = angles[..., None] * self.row_orders
        return turned @ torch.cat([coarse.cos(), coarse.sin()], dim=2)

    def _angles(self, rpm: Tensor) -> Tensor:
        """The shaft's, as (batch, blocks, frames of a block), in radians."""
        held = rpm.transpose(1, 2).expand(-1, -1, self.frames // rpm.shape[-1])
        turned = (held.reshape(-1, self.frames) * self.frame_minutes).cumsum(dim=1)
        return 2 * math.pi * turned.reshape(-1, _BLOCKS, self.frames // _BLOCKS)
