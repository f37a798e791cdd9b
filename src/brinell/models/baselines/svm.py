"""A support vector machine on twelve time and frequency features.

scikit-learn fits it. Its support vectors are then tensors, so it is stored and exported as any
network is.
"""

import torch
from torch import Tensor, nn

from brinell.frontends import Inputs
from brinell.models.baselines.base import Baseline, BaselineConfig
from brinell.models.network import Tensors, fixed
from brinell.models.recipe import MGE_RESNET_RECIPE
from brinell.models.spectra import Fourier

_FEATURES = 12
_MOST_VECTORS = 1000
_PENALTY = 10.0
_TINY = 1e-12


def twelve_features(windows: Tensor, fourier: Fourier) -> Tensor:
    """(batch, samples), centred, to (batch, 12).

    The logs of RMS, peak-to-peak and mean size; skewness; the logs of kurtosis and of the crest,
    shape, impulse and clearance factors; the spectrum's centroid, spread and entropy.
    """
    size = windows.abs()
    rms, peak = (windows * windows).mean(1).sqrt() + _TINY, size.amax(1)
    mean, root = size.mean(1) + _TINY, size.sqrt().mean(1) ** 2 + _TINY
    unit = windows / rms[:, None]
    swing = windows.amax(1) - windows.amin(1)
    ratios = [rms, swing, mean, (unit**4).mean(1), peak / rms, rms / mean, peak / mean, peak / root]
    power = fourier.power(unit)
    share = power / (power.sum(1, keepdim=True) + _TINY)
    frequency = torch.arange(fourier.lines, device=windows.device) / fourier.lines
    centroid = share @ frequency
    spread = (share * (frequency - centroid[:, None]) ** 2).sum(1).sqrt()
    entropy = -(share * torch.log(share + _TINY)).sum(1)
    logs = [torch.log(ratio + _TINY) for ratio in ratios]
    return torch.stack([*logs, (unit**3).mean(1), centroid, spread, entropy], dim=1)


class SVM(Baseline):
    """One radial-basis machine for each class against the rest."""

    recipe = MGE_RESNET_RECIPE.changed({"epochs": 1, "shift": False, "precision": "float32"})

    def __init__(self, config: BaselineConfig, *, inputs: Inputs, classes: int) -> None:
        super().__init__(config, inputs=inputs, classes=classes)
        self.fourier = Fourier(config.window, lines=config.window // 2)
        self.mean, self.spread = fixed(_FEATURES), fixed(_FEATURES)
        self.vectors, self.decide = (
            fixed(_MOST_VECTORS, _FEATURES),
            nn.Linear(_MOST_VECTORS, classes),
        )

    def front_end(self, batch: Tensors) -> list[Tensor]:
        return [twelve_features(self.scaled(batch)[:, 0], self.fourier)]

    def classify(self, features: list[Tensor]) -> Tensor:
        offsets = ((features[0] - self.mean) / self.spread)[:, None] - self.vectors
        logits: Tensor = self.decide(torch.exp(-(offsets * offsets).mean(dim=-1)))
        return logits

    @torch.no_grad()
    def solve(self, features: Tensor, targets: Tensor, *, seed: int) -> None:
        from sklearn.svm import SVC

        features, targets = features[:_MOST_VECTORS], targets[:_MOST_VECTORS].cpu()
        self.mean.copy_(features.mean(0))
        self.spread.copy_(features.std(0) + 1e-6)
        self.vectors[: len(features)] = (features - self.mean) / self.spread
        self.decide.weight.zero_()
        for label in range(self.classes):
            machine = SVC(C=_PENALTY, gamma=1 / _FEATURES)
            machine.fit(self.vectors[: len(features)].cpu().numpy(), (targets == label).numpy())
            weights = self.decide.weight.new_tensor(machine.dual_coef_[0])
            self.decide.weight[label, machine.support_.tolist()] = weights
            self.decide.bias[label] = float(machine.intercept_[0])
