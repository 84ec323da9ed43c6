"""Bins: the small whole numbers that stand for a column's values in count tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treecomp.ir.columns import Column
from treecomp.learn.ragged import Array, heads

MOST_BINS = 255  # with one more for missing values, a bin fits a byte
_SAMPLED_A_BIN = 64
_GRID = 2**14
_CHUNK = 2**17  # values encoded at a time, so that the work stays in the cache


@dataclass(frozen=True, eq=False)
class Bins:
    """One column's bins. Plain data, so it can be sent to wherever the rows are."""

    edges: Array
    """Each bin's least value, ascending; then NaN, for the bin of missing values."""
    ordered: bool = True
    coarse: bool = False
    """Whether a bin may hold several distinct values."""

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.min_scalar_type(len(self) - 1)

    def encode(self, cells: Array) -> Array:
        """Each cell's bin."""
        if not self.ordered:
            return cells.astype(self.dtype)
        codes = np.empty(len(cells), self.dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            for start in range(0, len(cells), _CHUNK):
                part = slice(start, start + _CHUNK)
                codes[part] = self._look_up(cells[part])
        return codes

    def _look_up(self, values: Array) -> Array:
        # A binary search costs ten times as much, so it is kept for crowded squares.
        passed, edge, crowded = self._grid
        square = self._square(values)
        codes: Array = passed.take(square, mode="clip")
        codes += values >= edge.take(square, mode="clip")
        if crowded is not None:
            unsure = crowded.take(square, mode="clip").nonzero()[0]
            codes[unsure] = self.edges[1:].searchsorted(values[unsure], "right")
        if (missing := np.isnan(values)).any():
            np.maximum(codes, missing * codes.dtype.type(len(self) - 1), out=codes)
        return codes

    def _square(self, values: Array) -> Array:
        """Each value's place on an even grid; a greater value never gets a lower one."""
        low, scale = self._span
        place = values - low
        place *= scale
        # NaN becomes any number, which lookups clip, and is put right afterwards.
        return place.clip(0, _GRID, out=place).astype(np.intp)

    @cached_property
    def _span(self) -> tuple[float, float]:
        inner = self.edges[1:][np.isfinite(self.edges[1:])]
        low, high = (inner[0], inner[-1]) if len(inner) else (0, 0)
        return low, float(np.clip(_GRID / ((high - low) or 1), 1e-300, 1e300))

    @cached_property
    def _grid(self) -> tuple[Array, Array, Array | None]:
        """For each square: the edges before it, the next edge, and if it has several."""
        held = np.bincount(self._square(self.edges[1:-1]), minlength=_GRID + 1)
        passed = held.cumsum() - held
        crowded = held > 1 if held.max() > 1 else None
        edge = np.append(self.edges[1:], np.nan)[passed]
        return passed.astype(self.dtype), edge, crowded


def category_bins(column: Column) -> Bins:
    return Bins(np.append(np.arange(column.missing_code), np.nan), ordered=False)


def sampled_bins(cells: Array, most: int) -> Bins:
    """Like `quantile_bins`, from a sample where that has enough distinct values."""
    if _sampled_one_in(len(cells), most) > 1:
        sample = value_sample(cells, len(cells), most)
        least = float(np.fmin.reduce(cells))
        if (bins := bins_of_sample(sample, least, most)) is not None:
            return bins
    return quantile_bins(np.sort(cells), most)


def value_sample(cells: Array, rows: int, most: int) -> Array:
    """A sample of some of a column's `rows` cells. It goes by value, so neither the
    order of rows nor how they are shared out changes it."""
    if (share := _sampled_one_in(rows, most)) <= 1 or not len(cells):
        return cells
    limit = np.uint64(2**64 // share)
    parts = (cells[start : start + _CHUNK] for start in range(0, len(cells), _CHUNK))
    return np.concatenate([p.take((mix(p) < limit).nonzero()[0]) for p in parts])


def bins_of_sample(sample: Array, least: float, most: int) -> Bins | None:
    """`least` is the column's least value. None if too few distinct ones were drawn."""
    ascending = np.sort(np.append(sample, least))
    if np.count_nonzero(ascending[1:] > ascending[:-1]) <= 4 * most:
        return None
    return quantile_bins(ascending, most)


def _sampled_one_in(rows: int, most: int) -> int:
    return rows // (most * _SAMPLED_A_BIN)


def mix(values: Array) -> Array:
    """A hash of each double. The first step spreads whole numbers, whose low bits are 0."""
    mixed: Array = (values * 0.7310585786300049 + 0.3).view(np.uint64)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed


def quantile_bins(ascending: Array, most: int = MOST_BINS) -> Bins:
    """Bins of about equal size for sorted values, or one a value if that is no more."""
    values = ascending[: ascending.searchsorted(np.nan)]
    distinct = heads(values)
    if np.count_nonzero(distinct) <= most:
        return Bins(np.append(values[distinct], np.nan))
    # A very common value gets one bin to itself, and leaves the rest to the others.
    share = len(values) // most
    if (common := values[share:] == values[:-share]).any():
        values = values[np.append(~common, np.ones(share, bool))]
    places = np.arange(most) * len(values) // most
    repeats = ~heads(values[places])
    places[repeats] = values.searchsorted(values[places[repeats]], "right")
    edges = values.take(places, mode="clip")
    return Bins(np.append(edges[heads(edges)], np.nan), coarse=True)
