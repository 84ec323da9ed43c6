"""The counter for a table in memory: it picks the fastest way for each node and column."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from treecomp.learn.counting import Level, Searcher, Tally
from treecomp.learn.lineup import Lineup
from treecomp.learn.memory.dense import DenseTables
from treecomp.learn.memory.features import Feature, bins_holding
from treecomp.learn.memory.layout import Layout
from treecomp.learn.memory.lineups import Lineups
from treecomp.learn.memory.partition import level_of, partition
from treecomp.learn.memory.sparse import SortedTables
from treecomp.learn.memory.windows import Marks, window_tally
from treecomp.learn.outcomes import Outcomes
from treecomp.learn.ragged import Array, batches, starts_of
from treecomp.learn.splits import Splits
from treecomp.threads import run_all

Job = Callable[[], Tally | Lineup]

_JOB_SUMS = 2**18  # in one job's tables: few enough to stay in the cache
_WINDOW_ROWS = 2**19  # in one job
_WINDOW_SUMS = 128  # with more bins times sums, sorting the whole node is faster
_WORTH_DENSE = 2_000  # rows on a level
_WORTH_LINEUP = 25_000  # cells on a level
_FEWEST_LINED_UP = 4  # columns
_MOST_IN_GROUP = 32
_MOST_ROWS_LINED_UP = 3_000  # in a node, where dense tables would need a second look


class _Group(NamedTuple):
    """Columns of one kind, with about as many bins."""

    dense: DenseTables
    lineups: Lineups | None


class MemoryCounter:
    """A `Counter`. Each root is an array of rows, in which a row may come many times."""

    def __init__(
        self, features: Sequence[Feature], outcomes: Outcomes, roots: Sequence[Array]
    ) -> None:
        self.features, self.outcomes = features, outcomes
        self.cells = [feature.cells for feature in features]
        self.columns = len(features)
        self.thorough = not any(feature.fine.bins.coarse for feature in features)
        sizes = np.array([len(rows) for rows in roots])
        self._layouts = [Layout(np.concatenate(roots), starts_of(sizes), sizes)]
        self._parent = self._twin = np.full(len(roots), -1)
        self._sorted = SortedTables([feature.fine for feature in features], outcomes)
        kinds = [(f.fine.bins.ordered, f.fine.bins.coarse) for f in features]
        self._kind = np.array([sum(kind) for kind in kinds], int)

    @property
    def _layout(self) -> Layout:
        return self._layouts[-1]

    def grown_layout(self) -> Layout:
        """The rows of every node so far, numbered as in the forest."""
        starts = np.concatenate([layout.starts for layout in self._layouts])
        sizes = np.concatenate([layout.sizes for layout in self._layouts])
        return Layout(self._layout.order, starts, sizes)

    def roots(self) -> Level:
        return level_of(self.outcomes, self._layout.order, self._layout.sizes)

    def count(self, nodes: Array, wanted: Array, search: Searcher) -> list[Splits]:
        sizes, wanted = self._layout.sizes[nodes], wanted.copy()
        only_best = wanted.all(axis=0) & (not search.needs_all)
        jobs: list[Job] = []
        for dense, lineups in self._groups:
            large = sizes >= dense.least_rows
            if lineups is not None:
                most = _MOST_ROWS_LINED_UP if dense.coarse else 2 * dense.least_rows
                lined = only_best & (sizes < most)
                if sizes[lined].sum() * len(dense.columns) >= _WORTH_LINEUP:
                    jobs += lineups.jobs(
                        self._layout, nodes[lined], len(self._groups) == 1
                    )
                    wanted[dense.columns] &= ~lined
                    large &= ~lined
            if sizes[large].sum() >= _WORTH_DENSE:
                pairs, family = np.ix_(dense.columns, large), (self._parent, self._twin)
                jobs += dense.jobs(self._layout, nodes[large], wanted[pairs], *family)
                wanted[pairs] = False
        columns, places = wanted.nonzero()
        jobs += self._sorting_jobs(columns, nodes[places])
        return _search_all(jobs, search, int(sizes.sum()) * self.columns)

    def zoom(self, cuts: Splits, search: Searcher) -> list[Splits]:
        cuts = cuts.take(cuts["column"].argsort(kind="stable"))
        sizes = self._layout.sizes[cuts["node"]]
        rough = [feature.rough for feature in self.features]
        values = np.stack([cuts["low"], cuts["beyond"], np.full(len(cuts), np.nan)])
        bounds = bins_holding(rough, cuts["column"], values)
        wide = (bounds[1] - bounds[0]) * self.outcomes.height > _WINDOW_SUMS
        wide &= self.thorough
        jobs = list(self._sorting_jobs(cuts["column"][wide], cuts["node"][wide]))
        left = ~wide
        for dense, _ in self._groups:
            if not dense.coarse:
                continue
            held = left & dense.holds(cuts["node"])
            held &= (cuts["column"][:, None] == dense.columns).any(axis=1)
            jobs += self._window_jobs(cuts.where(held), bounds[:, held], dense)
            left &= ~held
        jobs += self._window_jobs(cuts.where(left), bounds[:, left], None)
        return _search_all(jobs, search, int(sizes.sum()))

    def descend(self, splits: Splits) -> Level:
        layout, level = partition(self._layout, splits, self.features, self.outcomes)
        self._layouts.append(layout)
        for group in self._groups:
            group.dense.descend()
        width, sizes = splits["width"], layout.sizes
        self._parent, self._twin = splits["node"].repeat(width), np.full(len(sizes), -1)
        pairs = starts_of(width)[width == 2]
        second_larger = sizes[pairs + 1] > sizes[pairs]
        self._twin[pairs + second_larger] = pairs + ~second_larger
        return level

    def _window_jobs(
        self, cuts: Splits, bounds: Array, dense: DenseTables | None
    ) -> Iterator[Job]:
        codes = [feature.rough.codes for feature in self.features]
        task = self._layout, self.cells, self.outcomes
        for part in batches(self._layout.sizes[cuts["node"]], _WINDOW_ROWS):
            some, bins = cuts.take(np.arange(len(cuts))[part]), bounds[:, part]
            pairs = some["node"], some["column"]
            sums = dense.sums_between(*pairs, bins) if dense else None
            marks = Marks(codes, bins.astype(np.uint8), sums)
            yield partial(window_tally, *task, some, marks)

    def _sorting_jobs(self, columns: Array, nodes: Array) -> Iterator[Job]:
        kinds = self._kind[columns]
        for kind in np.bincount(kinds).nonzero()[0].tolist():
            mine = (kinds == kind).nonzero()[0]
            sizes = self._layout.sizes[nodes[mine]]
            for part in batches(sizes, _JOB_SUMS // self._sorted.sums_a_row(kind > 0)):
                pairs = columns[mine[part]], nodes[mine[part]]
                yield partial(self._sorted.tally, self._layout, *pairs)

    @cached_property
    def _groups(self) -> list[_Group]:
        if len(self._layout.order) < _WORTH_DENSE:
            return []
        alike = defaultdict(list)
        for index, feature in enumerate(self.features):
            bins = feature.rough.bins
            scale = (min(max(len(bins), 16), 512) - 1).bit_length() + 1
            alike[bins.ordered, bins.coarse, scale // 2].append(index)
        return [
            self._group(columns)
            for many in alike.values()
            for columns in np.array_split(many, -(-len(many) // _MOST_IN_GROUP))
        ]

    def _group(self, columns: Array) -> _Group:
        features, outcomes = [self.features[at] for at in columns], self.outcomes
        bins, lineups = features[0].rough.bins, None
        many = bins.ordered and len(columns) >= _FEWEST_LINED_UP
        if many and self.thorough and outcomes.has_one_total:
            lineups = Lineups(columns, self._sorted)
        rough, bounded = [f.rough for f in features], bins.coarse and self.thorough
        return _Group(DenseTables(columns, rough, outcomes, bounded), lineups)


def _search_all(jobs: Sequence[Job], search: Searcher, cells: int) -> list[Splits]:
    def count_and_search(job: Job) -> Splits:
        counted = job()
        return search(counted) if len(counted.node) else Splits.blank(0)

    return run_all([partial(count_and_search, job) for job in jobs], cells)
