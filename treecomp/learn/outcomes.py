"""What count tables add up for each row, and how to read the sums.

Sums are arrays whose first axis holds, in this order:

| Task           | Sums                                                     |
|----------------|----------------------------------------------------------|
| classification | [weight of each label], rows of each label               |
| regression     | weighted target, [its square], [weight], rows            |

Every amount is rounded to a grid on which doubles add without error. So sums depend
neither on the order of rows nor on how they were shared out, and they subtract exactly.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from treecomp.data.numbers import plain_number
from treecomp.data.table import Table
from treecomp.ir.columns import Target
from treecomp.learn.ragged import Array, owners, starts_of
from treecomp.learn.settings import ModelSettings, unknown_label

_EXACT_BITS = 51  # of a double's 53; the rest is room for rows drawn more than once


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Some rows' targets and weights."""

    y: Array
    """Label codes; for regression, the target shifted and scaled to about ±1."""
    labels: int
    """0 for regression."""
    amounts: tuple[Array, ...] = ()

    @property
    def height(self) -> int:
        """How many sums there are."""
        return (self.labels or 1) * (len(self.amounts) + 1)

    @property
    def dtype(self) -> type:
        return float if self.amounts else np.intp

    def take(self, rows: Array) -> Outcomes:
        """Some rows, to be added up."""
        y = self.y.take(rows) if self.labels else self.y[:0]
        return Outcomes(y, self.labels, tuple(a.take(rows) for a in self.amounts))

    def add_up(self, slots: Array, size: int) -> Array:
        """The sums of `size` slots, given each row's slot."""
        sums: Array = np.zeros((self.height, size), self.dtype)
        self.add_to(sums, self.place(slots, size))
        return sums

    def add_runs(self, sizes: Array) -> Array:
        """The sums of runs of rows, none of them empty."""
        if not self.has_one_total:
            return self.add_up(owners(sizes), len(sizes))
        # The commonest cases have a shortcut, on which threads do not wait for each other.
        amounts = self.y if self.labels else self.amounts[0]
        totals: Array = np.add.reduceat(amounts, starts_of(sizes), dtype=self.dtype)
        return self.sums_of(totals, sizes)

    @property
    def has_one_total(self) -> bool:
        """Whether all sums follow from the number of rows and one total: the rows of
        the second label, or the target's sum."""
        return self.height == 2 and self.labels != 1

    def sums_of(self, totals: Array, rows: Array) -> Array:
        """Where `has_one_total`."""
        sums: Array = np.empty((2, *totals.shape), self.dtype)
        sums[0], sums[1] = (rows - totals, totals) if self.labels else (totals, rows)
        return sums

    def place(self, slots: Array, size: int) -> Array:
        """Each row's index in a flat table of labels by slots."""
        if not self.labels:
            return slots
        dtype = np.promote_types(slots.dtype, np.min_scalar_type(self.labels * size))
        places: Array = np.multiply(self.y, size, dtype=dtype, casting="unsafe")
        places += slots
        return places

    def add_to(self, sums: Array, places: Array) -> None:
        """Add to running sums. This is faster than `bincount`."""
        lines = sums.reshape(len(self.amounts) + 1, -1)
        for line, amount in zip(
            lines, (*self.amounts, sums.dtype.type(1)), strict=True
        ):
            np.add.at(line, places, amount)

    def one_by_one(self) -> Array:
        """Each row's own sums."""
        if not self.labels:
            return np.stack([*self.amounts, np.ones(len(self.amounts[0]))])
        counts: Array = self.y == np.arange(self.labels, dtype=self.y.dtype)[:, None]
        if not self.amounts:
            return counts.astype(np.intp)
        return np.concatenate([counts * self.amounts[0], counts])

    def with_squares(self) -> Outcomes:
        """Regression needs these to bound what a cut inside a bin could gain."""
        if self.labels:
            return self
        product, *weight = self.amounts
        squares = product**2 / (weight[0] if weight else 1)
        step = grid_step(squares)
        return replace(self, amounts=(product, np.ceil(squares / step) * step, *weight))


@dataclass(frozen=True, eq=False)
class Scaling:
    """Turns targets and weights into outcomes, alike for every batch of a table."""

    labels: int
    factors: Array | None = None
    """From `label_factors`. They multiply the table's own weights."""
    weight_step: float | None = None
    """None if all rows weigh the same."""
    scale: float = 1
    shift: float = 0
    target_step: float = 1

    def outcomes(self, y: Array, weight: Array | None) -> Outcomes:
        weights = self._weights(y, weight)
        if self.labels:
            codes = y.astype(np.min_scalar_type(self.labels), copy=False)
            return Outcomes(codes, self.labels, weights)
        y = y / self.scale - self.shift
        product = on_grid(y * weights[0] if weights else y, self.target_step)
        return Outcomes(y, 0, (product, *weights))

    def empty(self) -> Outcomes:
        """The outcomes of no rows, which show the form of the sums."""
        return self.outcomes(np.zeros(0, np.intp), np.zeros(0))

    def mass(self, y: Array, weight: Array | None) -> float:
        """For regression: the most that the sum of any of these rows can come to."""
        sizes = np.abs(y / self.scale - self.shift)
        return float((sizes if weight is None else sizes * weight).sum())

    def _weights(self, y: Array, weight: Array | None) -> tuple[Array, ...]:
        weight = _with_factors(y, weight, self.factors)
        if weight is None or self.weight_step is None:
            return ()
        return (np.maximum(on_grid(weight, self.weight_step), self.weight_step),)


def _with_factors(
    y: Array, weight: Array | None, factors: Array | None
) -> Array | None:
    return weight if factors is None else factors[y] * (1 if weight is None else weight)


def outcomes_of(table: Table, factors: Array | None = None) -> Outcomes:
    """`factors`, from `label_factors`, multiply the table's own weights."""
    scaling = Scaling(len(table.target.labels), factors)
    weight = _with_factors(table.y, table.weight, factors)
    if weight is not None and (weight != 1).any():
        scaling = replace(scaling, weight_step=grid_step(weight))
    if not scaling.labels:
        scale = target_scale(table.y)
        scaling = replace(scaling, scale=scale, shift=np.median(table.y / scale))
        scaling = replace(scaling, target_step=step_for(scaling.mass(table.y, weight)))
    return scaling.outcomes(table.y, table.weight)


def label_factors(table: Table, settings: ModelSettings) -> Array | None:
    """What `class_weight` multiplies each label's rows by; the total weight is kept."""
    if settings.class_weight is None:
        return None
    weight = table.weight
    weight = None if weight is None else on_grid(weight, grid_step(weight))
    totals = np.bincount(table.y, weight, len(table.target.labels))
    return factors_for(totals, table.target, settings)


def factors_for(totals: Array, target: Target, settings: ModelSettings) -> Array:
    """As `label_factors`, from each label's weight."""
    assert settings.class_weight is not None
    if settings.class_weight == "balanced":
        factors = 1 / np.where(totals > 0, totals, 1)
    else:
        factors = np.ones(len(totals))
        for name, factor in settings.class_weight.items():
            factors[_label_code(name, target)] = factor
        factors /= factors.max()
    scaled: Array = factors * (math.fsum(totals) / math.fsum(totals * factors))
    return scaled


def _label_code(name: str, target: Target) -> int:
    labels = target.labels
    codes = {str(label): code for code, label in enumerate(labels)}
    codes |= {other: codes[label] for other, label in target.spellings}
    key = name.capitalize() if isinstance(labels[0], bool) else name
    if key in codes:
        return codes[key]
    if (number := plain_number(name)) in labels:  # as 1.0 for 1, or 1 for True
        return labels.index(number)
    raise unknown_label(name, labels)


def target_scale(y: Array) -> float:
    """A power of two near the largest target: dividing by it keeps squares finite."""
    return math.ldexp(1, math.frexp(max(y.max(), -y.min()))[1] - 1)


def grid_step(amounts: Array) -> float:
    return step_for(float(np.abs(amounts).sum()))


def step_for(total: float) -> float:
    """The grid on which amounts whose sizes come to this total add without error."""
    # A shade over the total, so that one of exactly 2**n cannot round to either side.
    return math.ldexp(1, max(math.frexp(total * 1.0001)[1], -900) - _EXACT_BITS)


def on_grid(amounts: Array, step: float) -> Array:
    rounded: Array = np.rint(amounts / step) * step
    return rounded
