"""Many splits as flat arrays, and the branch that a value takes at each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treecomp.learn.ragged import Array, owners, spans, starts_of

_FIELDS = np.dtype(
    [
        ("node", np.intp),
        ("column", np.int32),
        ("width", np.int32),  # branches; 0 where there is no split
        ("gain", float),  # the fall in weight times impurity
        ("score", float),  # what rivals are ranked by
        # A cut of an ordered column:
        ("low", float),  # the greatest value of branch 0
        ("high", float),  # the least of branch 1; NaN if that has only missing values
        ("missing", np.int16),  # their branch; -1 if the node had none
        # A cut between coarse bins, where `low` and `high` are the bins' edges:
        ("coarse", np.int16),
        ("beyond", float),  # the edge after `high`; NaN if there is none
        ("ceiling", float),  # the most that any cut of the column could gain
        # A split of categories:
        ("listed", np.int32),  # its rows in `members`
    ]
)
_CODE_BITS = 32
_TABLE_CELLS_A_CODE = 32  # filling this many costs less than one binary search


@dataclass(frozen=True, eq=False)
class Splits:
    records: Array
    members: Array
    """Split after split, each category that the node had (sorted) with its branch."""

    @staticmethod
    def blank(count: int) -> Splits:
        return Splits(np.zeros(count, _FIELDS), np.zeros((0, 2), np.int32))

    @staticmethod
    def join(parts: Sequence[Splits]) -> Splits:
        if len(parts) < 2:
            return parts[0] if parts else Splits.blank(0)
        # As plain bytes, records join without NumPy comparing their fields.
        raw = np.concatenate([part.records.view(np.uint8) for part in parts])
        return Splits(raw.view(_FIELDS), np.concatenate([p.members for p in parts]))

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, field: str) -> Array:
        return self.records[field]

    def __setitem__(self, field: str, values: Array | float) -> None:
        self.records[field] = values

    def take(self, indexes: Array) -> Splits:
        records, members = self.records.take(indexes), self.members
        if len(members):
            listed = spans(self._member_starts[indexes], records["listed"])
            members = members.take(listed, axis=0)
        return Splits(records, members)

    def where(self, chosen: Array) -> Splits:
        return self.take(chosen.nonzero()[0])

    def members_of(self, index: int) -> Array:
        start = self._member_starts[index]
        return self.members[start : start + self["listed"][index]]

    def branches(self, which: Array, sizes: Array, cells: Array) -> Array:
        """The branch of each cell, or -1 for a kind of value that its node never had.

        The first `sizes[0]` cells meet the split `which[0]`, and so on.
        """
        branch = (cells > self._midpoints[which].repeat(sizes)).astype(np.int32)
        if (missing := np.isnan(cells)).any():
            branch += missing * self["missing"][which].repeat(sizes)
        if (listed := self["listed"][which] > 0).any():
            at = spans(starts_of(sizes)[listed], sizes[listed])
            codes = cells.take(at).astype(np.intp)
            branch[at] = self._look_up(which[listed], sizes[listed], codes)
        return branch

    def _look_up(self, which: Array, sizes: Array, codes: Array) -> Array:
        """As `branches`, for splits of categories."""
        listed, width = self["listed"][which], codes.max(initial=0) + 1
        if len(which) * width > _TABLE_CELLS_A_CODE * len(codes):
            keys = (which << _CODE_BITS).repeat(sizes) + codes
            found = self._member_keys[:-1].searchsorted(keys)
            known = self._member_keys.take(found) == keys
            branches: Array = np.where(known, self.members[:, 1].take(found), -1)
            return branches
        code, branch = self.members.take(
            spans(self._member_starts[which], listed), axis=0
        ).T
        # One more column takes the categories beyond any of these codes.
        table = np.full((len(which), width + 1), -1, np.int32)
        table[owners(listed), np.minimum(code, width)] = branch
        taken: Array = table.take(owners(sizes) * (width + 1) + codes)
        return taken

    @cached_property
    def plain(self) -> list[tuple[int, float, float, int]]:
        """Each split's `column`, `low`, `high` and `missing`, for reading one by one."""
        return list(self.records[["column", "low", "high", "missing"]].tolist())

    @cached_property
    def _midpoints(self) -> Array:
        low, high = self["low"], self["high"]
        with np.errstate(invalid="ignore"):
            middle = np.where(np.isnan(high), np.inf, low / 2 + high / 2)
        return np.where((middle >= low) & ~(middle >= high), middle, low)

    @cached_property
    def _member_starts(self) -> Array:
        return starts_of(self["listed"])

    @cached_property
    def _member_keys(self) -> Array:
        keys: Array = (owners(self["listed"]) << _CODE_BITS) + self.members[:, 0]
        return keys
