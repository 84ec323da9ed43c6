"""Arrays made of consecutive segments, worked on all at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LONG_SEGMENT = 300  # from here on, a Python step for each segment is the faster way
_FEW_TO_SORT = 1_000


def starts_of(sizes: Array) -> Array:
    starts: Array = sizes.cumsum() - sizes
    return starts


def owners(sizes: Array) -> Array:
    """Each entry's segment."""
    return np.arange(len(sizes)).repeat(sizes)


def spans(starts: Array, sizes: Array) -> Array:
    """The indexes that some segments cover, end to end."""
    indexes = (starts - starts_of(sizes)).repeat(sizes)
    indexes += np.arange(len(indexes))
    return indexes


def slices(array: Array, starts: Array, sizes: Array) -> Array:
    """Some segments of an array, end to end. It may be a view."""
    if sizes.sum() <= _LONG_SEGMENT * len(sizes):
        return array.take(spans(starts, sizes))
    if len(sizes) == 1:
        return array[starts[0] : starts[0] + sizes[0]]
    bounds = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
    return np.concatenate([array[start:stop] for start, stop in bounds])


def set_slices(array: Array, starts: Array, sizes: Array, values: Array) -> None:
    """The reverse of `slices`."""
    if len(values) <= _LONG_SEGMENT * len(sizes):
        array[spans(starts, sizes)] = values
        return
    for start, size, end in zip(
        starts.tolist(), sizes.tolist(), sizes.cumsum().tolist(), strict=True
    ):
        array[start : start + size] = values[end - size : end]


def sizes_of(chosen: Array, sizes: Array) -> Array:
    """How many of some ascending entries each segment has."""
    counts: Array = chosen.searchsorted(sizes.cumsum())
    counts[1:] -= counts[:-1].copy()
    return counts


def running_totals(lines: Array, starts: Array, wholes: Array) -> Array:
    """Along each line, starting afresh in each segment. It overwrites `lines`.

    `wholes` holds the segments' totals, for each line or for all alike.
    """
    lines[:, starts[1:]] -= wholes[..., :-1]
    # Each line ends on zero: lines have grids of their own, so a carry would round.
    lines[:, -1] -= wholes[..., -1]
    # Only a flat `cumsum` into a new array lets other threads run.
    totals: Array = lines.cumsum(dtype=lines.dtype).reshape(lines.shape)
    totals[:, -1] += wholes[..., -1]
    return totals


def heads(keys: Array) -> Array:
    """Whether each entry starts a run of equal keys."""
    differs = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=differs[1:])
    return differs


def runs(keys: Array) -> Iterator[tuple[int, slice]]:
    """Each run of equal keys, with its key."""
    firsts = heads(keys).nonzero()[0]
    bounds = [*firsts.tolist(), len(keys)]
    return zip(
        keys[firsts].tolist(), map(slice, bounds, bounds[1:], strict=False), strict=True
    )


def first_true(flags: Array, starts: Array) -> Array:
    """Each segment's first true entry. Every segment must have one."""
    found = flags.nonzero()[0]
    return found if len(found) == len(starts) else found[found.searchsorted(starts)]


def first_greatest(values: Array, sizes: Array) -> Array:
    """Each segment's greatest entry; of those equal up to rounding, the first."""
    starts = starts_of(sizes)
    greatest = np.maximum.reduceat(values, starts)
    return first_true(values >= (greatest * (1 - 1e-12)).repeat(sizes), starts)


def batches(sizes: Array, most: int) -> list[slice]:
    """Runs of whole segments, of about equal size and about `most` entries or fewer."""
    ends = sizes.cumsum()
    if not len(sizes) or ends[-1] <= most:
        return [slice(0, len(sizes))] if len(sizes) else []
    count = -(-ends[-1] // (2 * most)) * 2  # an even number shares out better
    return [run for _, run in runs((2 * ends - sizes) * count // (2 * ends[-1] + 1))]


def pick(
    columns: Sequence[Array], which: Array, sizes: Array, rows: Array, dtype: Any
) -> Array:
    """Each segment's rows of its own column. Fastest when `which` is sorted."""
    picked = np.empty(len(rows), dtype)
    bounds = [0, *sizes.cumsum().tolist()]
    for column, run in runs(which):
        part = slice(bounds[run.start], bounds[run.stop])
        picked[part] = columns[column].take(rows[part])
    return picked


def sorting_order(values: Array, segments: Array | None = None) -> Array:
    """A stable order of doubles with NaN last, by segment first if there are any."""
    if len(values) < _FEW_TO_SORT:
        return np.lexsort([values] if segments is None else [values, segments])
    # Sorting plain numbers is far faster than argsort. A key packs the segment, the
    # value's leading bits and the index; values that those bits confuse are rare.
    index_bits = len(values).bit_length()
    bits = (values + 0.0).view(np.int64)
    keys = (bits ^ (bits >> 63 | np.int64(-(2**63)))).view(np.uint64)
    keys[np.isnan(values)] = 2**64 - 1
    if segments is not None and (segment_bits := int(segments.max()).bit_length()):
        keys >>= segment_bits
        keys |= segments.astype(np.uint64) << 64 - segment_bits
    keys >>= index_bits
    keys <<= index_bits
    keys |= np.arange(len(values), dtype=np.uint64)
    keys.sort()
    order: Array = (keys & 2**index_bits - 1).view(np.int64)
    keys >>= index_bits
    ascending, alike = values.take(order), keys[1:] == keys[:-1]
    if (alike & (ascending[1:] < ascending[:-1])).any():
        unsure = (np.append(alike, False) | np.append(False, alike)).nonzero()[0]
        order[unsure] = order[unsure[np.lexsort([ascending[unsure], keys[unsure]])]]
    return order


def unsigned(bits: int) -> Any:
    """The type for sort keys of this many bits: narrow keys sort twice as fast."""
    return np.uint32 if bits <= 32 else np.int64
