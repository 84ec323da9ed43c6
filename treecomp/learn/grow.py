"""The one grower: a level at a time, all its nodes at once, from count tables alone."""

from dataclasses import dataclass, field

import numpy as np

from treecomp.learn.counting import Counter, Level, Tally
from treecomp.learn.forest import Forest
from treecomp.learn.lineup import Lineup, LineupCuts
from treecomp.learn.ragged import Array
from treecomp.learn.search import Search
from treecomp.learn.splits import Splits


@dataclass(eq=False)
class Grower:
    counter: Counter
    search: Search
    max_depth: int | None = None
    max_leaves: int | None = None
    """Leaves out the splits that no tree of this many leaves could hold."""
    columns_tried: int | None = None
    """How many columns to draw at random for each node; by default all are tried."""
    seed: int = 0
    explain: int | None = 0
    """For how many nodes, from the top, to keep `rivals`; None for all, and exactly."""
    rivals: dict[int, Splits] = field(default_factory=dict, init=False)
    """By node, each column's offers."""

    def grow(self) -> Forest:
        level = self.counter.roots()
        trees = len(level.mixed)
        room = np.full(trees, self.max_leaves or np.inf)
        random = np.random.RandomState(self.seed) if self.columns_tried else None
        sums: list[Array] = []
        splits: list[Splits] = []
        above = 0
        while True:
            nodes = self._open(level, room, depth=len(sums))
            drawn = self._draw(nodes, random)
            chosen = self._choose(level, nodes, drawn, room, above)
            if len(chosen) < len(nodes) and not drawn.all():
                # Where no drawn column can split a node, the others get their turn.
                left = ~np.isin(nodes, chosen["node"])
                more = self._choose(level, nodes[left], ~drawn[:, left], room, above)
                chosen = Splits.join([chosen, more])
                chosen = chosen.take(chosen["node"].argsort())
            places = np.full(len(room), len(chosen))
            places[chosen["node"]] = np.arange(len(chosen))
            splits.append(Splits.join([chosen, Splits.blank(1)]).take(places))
            sums.append(level.sums)
            above += len(room)
            if not len(chosen):
                break
            room = (room[chosen["node"]] - chosen["width"] + 1).repeat(chosen["width"])
            level = self.counter.descend(chosen)
        joined = np.concatenate(sums, axis=1), Splits.join(splits)
        return Forest(self.search.criterion, trees, *joined, np.arange(above))

    def _open(self, level: Level, room: Array, depth: int) -> Array:
        """The nodes that may split."""
        enough = self.search.criterion.rows(level.sums) >= 2 * self.search.least
        may: Array = level.mixed & enough & (room > 1) & (depth != self.max_depth)
        return may.nonzero()[0]

    def _draw(self, nodes: Array, random: np.random.RandomState | None) -> Array:
        shape = self.counter.columns, len(nodes)
        if random is None or not self.columns_tried or self.columns_tried >= shape[0]:
            return np.ones(shape, bool)
        lots = random.random_sample(shape)
        drawn: Array = lots < np.sort(lots, axis=0)[self.columns_tried]
        return drawn

    def _choose(
        self, level: Level, nodes: Array, wanted: Array, room: Array, above: int
    ) -> Splits:
        if not len(nodes):
            return Splits.blank(0)
        left = None if self.explain is None else self.explain - len(self.rivals)
        explained = nodes[:left]
        needs_all = self.explain is None or self.search.needs_rivals
        contest = _Contest(
            self.search, level.sums, room, self.counter.thorough, needs_all
        )
        contest.keeps_all[explained] = True
        offers = Splits.join(self.counter.count(nodes, wanted, contest))
        finalists = offers
        if offers["coarse"].any():
            finalists = self._place_exactly(offers, contest)
        for node in explained.tolist():
            shown = (
                finalists
                if self.explain is None
                else Splits.join([offers, *contest.sampled])
            )
            self.rivals[above + node] = shown.where(shown["node"] == node)
        return self.search.choose(finalists, level.sums)

    def _place_exactly(self, offers: Splits, contest: _Contest) -> Splits:
        """The offers that may still win, with none left between coarse bins."""
        if not self.counter.thorough:
            winners = self.search.choose(offers, contest.sums)
            stuck = ~np.isin(offers["node"], winners["node"]) & (offers["coarse"] > 0)
            offers = Splits.join([winners, offers.where(stuck)])
        elif not contest.needs_all:
            offers = offers.where(contest.may_win(offers))
        coarse = offers["coarse"] > 0
        zoomed = self.counter.zoom(offers.where(coarse), contest)
        return Splits.join([offers.where(~coarse), *zoomed])


class _Contest:
    """One level's offers as they come in. Dropping sure losers early saves memory.

    Threads may race to raise `best`. That only changes which losers are dropped.
    """

    def __init__(
        self, search: Search, sums: Array, room: Array, bounded: bool, needs_all: bool
    ) -> None:
        self.search, self.sums, self.room = search, sums, room
        self.bounded, self.needs_all = bounded, needs_all
        self.best = np.full(len(room), -np.inf)
        self.keeps_all = np.full(len(room), needs_all)
        self.sampled: list[Splits] = []
        """Losers that stand in for the columns of a lineup, only to be shown."""

    def __call__(self, counted: Tally | Lineup) -> Splits:
        if isinstance(counted, Lineup):
            cuts = LineupCuts(counted, self.search.criterion, self.search.least)
            offers = cuts.leading()
            if len(explained := self.keeps_all[counted.node].nonzero()[0]):
                self.sampled.append(cuts.sampled(explained))
        else:
            offers = self.search.offers(counted, self.bounded)
        node = offers["node"]
        gain = np.where(offers["width"] <= self.room[node], offers["gain"], -np.inf)
        np.maximum.at(self.best, node, gain)
        kept = self.keeps_all[node] | self.may_win(offers)
        return offers.where(kept & ((gain > -np.inf) | (offers["coarse"] > 0)))

    def may_win(self, offers: Splits) -> Array:
        node = offers["node"]
        best = self.best[node]
        margin = self.search.criterion.tolerance(best, self.sums.take(node, axis=1))
        may: Array = offers["ceiling"] >= best - 2 * margin
        return may
