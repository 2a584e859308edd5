"""σ², ‖σ‖₁ and ‖∇f‖₁/‖∇f‖₂ from a stream of batch gradients, in memory that does not grow with the stream.

A batch of n examples has variance s²/n, so each batch is weighted by n. Against the mean of the N examples
before it, a batch gives the *contrast* √(nN/(n + N)) (g − mean). Contrasts have mean 0 and variance s², and
are uncorrelated with each other, so they are a sample of the noise.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from bounds.measuring.estimate import Estimate, Mean
from bounds.measuring.objective import Objective, finite

_BLOCK = 2**18


class Gradients:
    """Running statistics. The batches are dealt in turn into folds, and the contrasts into two halves."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self.d = objective, objective.d
        folds = 8 if self.d < 10**7 else 4
        state = objective.weights[0].new_zeros((3 + folds, self.d), dtype=objective.dtype)
        self._mean, self._squares, self._folds = state[0], state[1:3], state[3:]
        self._fold_sizes = np.zeros(folds)
        self._variance, self._spread = Mean(), Mean()
        self.batches, self.examples, self.largest = 0, 0.0, 0.0

    def add(self, gradient: Iterable[Tensor], size: float) -> None:
        fold = self.batches % len(self._folds)
        self._fold_sizes[fold] += size
        share = size / (self.examples + size)
        weight, l1, l2 = self.examples * share, 0.0, 0.0
        rows = map(self._objective.pieces, (self._mean, self._squares[self.batches % 2], self._folds[fold]))
        for piece, mean, squares, fold_mean in zip(gradient, *rows, strict=True):
            g = piece.to(mean)
            fold_mean.lerp_(g, size / self._fold_sizes[fold])
            change = g - mean
            mean.add_(change, alpha=share)
            l1 += float(change.abs_().sum())
            l2 += float(change.square_().sum())
            squares.add_(change, alpha=weight)
        finite(l2)
        if self.batches:
            self._variance.add(weight * l2)
            self._spread.add(math.sqrt(weight) * l1)
        self.batches += 1
        self.examples += size
        self.largest = max(self.largest, size)

    def noise_variance(self, batch_size: float) -> Estimate:
        """σ², without bias."""
        return Estimate(self._variance.value / batch_size, self._variance.error / batch_size)

    def noise_l1(self, batch_size: float) -> Estimate:
        """‖σ‖₁. The root of a sample variance is too low, by a known factor if the noise is Gaussian.

        For other noise, what is left falls as 1/n: it shows as a difference between the whole sample and its
        halves, which is added to the estimate and to the uncertainty.
        """
        n = self._variance.count
        counts = [n, n // 2, n - n // 2]
        sums = sum(
            (torch.cat([block.sum(0, keepdim=True), block]).sqrt().sum(1).cpu().double().numpy())
            for block in _blocks(self._squares)
        )
        whole, *halves = (
            total / _chi_mean(k) for total, k in zip(np.asarray(sums), counts, strict=True) if k
        )
        if not whole:
            return Estimate(0.0, self._spread.error)
        bias = whole - np.mean(halves)
        sigma = math.sqrt(self._variance.value)
        value = np.clip(whole + bias, sigma, math.sqrt(self.d) * sigma)
        error = math.hypot(value * self._spread.error / self._spread.value, bias)
        return Estimate(float(value) / math.sqrt(batch_size), error / math.sqrt(batch_size))

    def ratio(self, whole: bool) -> Estimate:
        """‖∇f‖₁/‖∇f‖₂, with the noise taken out of both norms. It is NaN if the gradient is zero.

        With g the mean gradient, ‖g‖₂² − s²/N is unbiased for ‖∇f‖₂². ‖∇f‖₁ has only a bracket: ‖g‖₁ is too
        high, and c = ⟨sign(some folds), the other folds⟩ is too low. For a sparse ∇f, and for one with
        Gaussian entries, 1/c² is linear in the variance of the folds that give the signs. So it is taken at
        two variances (all folds but one; one fold) and extrapolated to none.

        If the batches are the `whole` training set, g is ∇f, and there is nothing to take out. If the noise
        could account for all of g, the answer is g's ratio, with an uncertainty that spans 1 to √d.
        """
        sizes = self._fold_sizes[: self.batches]
        shares, noise = sizes / self.examples, self._variance.value / self.examples
        table = np.asarray(sum(self._fold_sums(shares)))
        high, squared, rest_l1, rest_squared, sharp, blunt = table
        if not squared[0]:
            return Estimate(math.nan, math.nan)
        root_d, signal = math.sqrt(self.d), squared[0] - noise
        if whole or signal <= 0:
            plain = float(np.clip(high[0] / math.sqrt(squared[0]), 1, root_d))
            return Estimate(plain, 0.0 if whole else max(plain - 1, root_d - plain))
        low = max(min(shares @ sharp, high[0]), 0.0)
        l1, rough = low, shares @ blunt
        little, much = shares @ (1 / (1 - shares)), len(shares)  # the noise in the signs, in units of g's
        if len(shares) > 2 and 0 < rough < low - 2 * math.sqrt(noise):  # a smaller fall could be chance
            intercept = 1 - little * ((low / rough) ** 2 - 1) / (much - little)
            l1 = low / math.sqrt(max(intercept, (low / high[0]) ** 2))
        least, value, most = np.clip(np.array([low, l1, high[0]]) / math.sqrt(signal), 1, root_d)

        rest_signal = rest_squared - noise / (1 - shares)
        jackknife = math.inf
        if rest_signal.min() > 0:
            jackknife = math.sqrt(len(shares) - 1) * float(np.std(rest_l1 / np.sqrt(rest_signal)))
        error = math.hypot(jackknife, max(value - least, most - value))
        return Estimate(float(value), float(min(error, max(value - 1, root_d - value))))

    def _fold_sums(self, shares: np.ndarray) -> Iterator[np.ndarray]:
        """For each block of coordinates, six sums (rows) for each fold (columns)."""
        share = self._mean.new_tensor(shares)[:, None]
        for mean, fold in zip(_blocks(self._mean), _blocks(self._folds[: len(shares)]), strict=True):
            rest = mean + (mean - fold) * (share / (1 - share))
            terms = (mean.abs(), mean**2, rest.abs(), rest**2, rest.sign() * fold, fold.sign() * rest)
            yield torch.stack([term.sum(-1).expand(len(shares)) for term in terms]).cpu().double().numpy()


def _blocks(rows: Tensor) -> Iterable[Tensor]:
    blocks: Iterable[Tensor] = rows.split(_BLOCK, -1)
    return blocks


def _chi_mean(n: int) -> float:
    """The mean length of n independent standard Gaussians."""
    return math.sqrt(2) * math.exp(math.lgamma((n + 1) / 2) - math.lgamma(n / 2))
