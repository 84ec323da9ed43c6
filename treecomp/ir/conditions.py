"""Conditions, each a set of one column's values, and their algebra.

Both kinds offer `a & b`, `a.minus(b)`, `a.covers(b)`, `a.is_empty` and
`a.accepts(value)`, where the value None is missing. The complement of a condition is
`column.domain.minus(condition)`.

They are tuples because those are made, hashed and compared several times as fast as
frozen dataclasses, and every stage does that for each condition.
"""

from typing import Any, NamedTuple

from treecomp.ir.values import Category, neighbour


class Cut(NamedTuple):
    """A point between ordered values: just after `value`, or just before it.

    `Cut(5, after=True)` parts `x <= 5` from `x > 5`, and `Cut(5, after=False)` parts
    `x < 5` from `x >= 5`. Cuts sort in their order on the line.
    """

    value: Any  # a finite `Ordered`, of one type within a column
    after: bool

    def is_above(self, value: Any) -> bool:
        return bool(value <= self.value if self.after else value < self.value)


class Interval(NamedTuple):
    """The numbers or dates between two cuts; None leaves that side open."""

    column: str
    low: Cut | None = None
    high: Cut | None = None
    missing: bool = False
    present: bool = True
    """False (with no cuts) takes no value at all, as in "x is missing"."""

    @property
    def is_empty(self) -> bool:
        return not (self.present or self.missing)

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.missing
        return (
            self.present
            and (self.low is None or not self.low.is_above(value))
            and (self.high is None or self.high.is_above(value))
        )

    def __and__(self, other: Condition) -> Interval:
        assert isinstance(other, Interval)
        missing = self.missing and other.missing
        low, high = self.low, self.high
        if low is None or (other.low is not None and other.low > low):
            low = other.low
        if high is None or (other.high is not None and other.high < high):
            high = other.high
        if self.present and other.present and _has_value_between(low, high):
            return Interval(self.column, low, high, missing)
        return Interval(self.column, missing=missing, present=False)

    def minus(self, other: Condition) -> tuple[Interval, ...]:
        """What is left, as up to two disjoint, non-empty pieces."""
        assert isinstance(other, Interval)
        name, missing = self.column, not other.missing
        outside = []
        if not other.present:
            outside.append(Interval(name, missing=missing))
        if other.low is not None:
            outside.append(Interval(name, high=other.low, missing=missing))
        if other.high is not None:
            first = not outside
            outside.append(Interval(name, low=other.high, missing=missing and first))
        outside = outside or [Interval(name, missing=missing, present=False)]
        pieces = (self & piece for piece in outside)
        return tuple(piece for piece in pieces if not piece.is_empty)

    def covers(self, other: Condition) -> bool:
        return self == other or not other.minus(self)


class Categories(NamedTuple):
    """Some categories or, with `others`, every value but those.

    So `others` also says whether the condition takes categories that training never
    saw. A boolean column has no such values, and never uses it.
    """

    column: str
    values: frozenset[Category] = frozenset()
    others: bool = False
    missing: bool = False

    @property
    def present(self) -> bool:
        return self.others or bool(self.values)

    @property
    def is_empty(self) -> bool:
        return not (self.present or self.missing)

    def accepts(self, value: Any) -> bool:
        return self.missing if value is None else (value in self.values) != self.others

    def __and__(self, other: Condition) -> Categories:
        assert isinstance(other, Categories)
        mine, theirs = self.values, other.values
        if self.others:
            values = mine | theirs if other.others else theirs - mine
        else:
            values = mine - theirs if other.others else mine & theirs
        return Categories(
            self.column,
            values,
            self.others and other.others,
            self.missing and other.missing,
        )

    def minus(self, other: Condition) -> tuple[Categories, ...]:
        """What is left, as one non-empty piece or none."""
        assert isinstance(other, Categories)
        outside = Categories(
            self.column, other.values, not other.others, not other.missing
        )
        rest = self & outside
        return () if rest.is_empty else (rest,)

    def covers(self, other: Condition) -> bool:
        return self == other or not other.minus(self)


Condition = Interval | Categories


def _has_value_between(low: Cut | None, high: Cut | None) -> bool:
    if low is None or high is None:
        return True
    if low.after and not high.after and low.value < high.value:
        # Open at both ends: two neighbouring doubles, or days, have nothing between.
        return bool(neighbour(low.value, 1) < high.value)
    return low < high
