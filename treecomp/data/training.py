"""Reading a whole source into the table that learning takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.data import checks
from treecomp.data.fingerprint import sum_of_rows
from treecomp.data.held import Held
from treecomp.data.profile import Profile
from treecomp.data.roles import assign_roles
from treecomp.data.schema import Schema
from treecomp.data.settings import DataSettings
from treecomp.data.sifting import provenance_of, report_dropped, require_rows, sift
from treecomp.data.sources.base import Source
from treecomp.data.sources.grid import totals_error
from treecomp.data.table import Table
from treecomp.errors import quote
from treecomp.ir.cells import Cells
from treecomp.ir.columns import Column, Task
from treecomp.threads import each

Weights = NDArray[np.float64] | None


def load_table(source: Source, settings: DataSettings, task: Task) -> Table:
    roles = assign_roles(source, settings)
    schema = Schema(source, settings, roles, task)
    names = (roles.target, roles.weight, *roles.features)
    held = Held(schema, [name for name in dict.fromkeys(names) if name is not None])
    require_rows(source, held.count)
    target, y, weight, dropped = _outcomes(schema, held)

    def encode(column: Column) -> tuple[Cells, Profile]:
        cells = held.encode(column)
        held.release(column.name)
        return cells, checks.checked_profile(column, cells, held.place)

    encoded = each(encode, schema.features(held.survey), len(y))
    by_name = {profile.column.name: cells for cells, profile in encoded}
    columns = schema.finish(
        [profile for _, profile in encoded], len(y) + sum(dropped.values())
    )
    numbers = {c: by_name[c.name] for c in columns if c.kind == "number"}
    checks.note_serial_dates(numbers)
    if task == "regression":
        if not source.typed and settings.footer_rows is None:
            _check_no_totals(target, y, numbers, held)
        profile = Profile(target)
        profile.add(y)
        numbers[profile.describe()] = y
    checks.note_missing_codes(numbers)
    cells = {column.name: by_name[column.name] for column in columns}
    total = sum_of_rows([*cells.values(), y] + ([] if weight is None else [weight]))
    provenance = provenance_of(schema, [*columns, target], total, len(y), dropped)
    weight = None if weight is None else checks.to_mean_one(weight)
    return Table(columns, cells, schema.target(target), y, weight, provenance)


def _outcomes(
    schema: Schema, held: Held
) -> tuple[Column, NDArray[Any], Weights, dict[str, int]]:
    """The target and the weights. Rows that can teach nothing are dropped and counted."""
    target = schema.target_column(held.survey)
    weighing = schema.weight_column(held.survey)
    layout = [] if schema.source.typed else held.batches
    y, weight, keep, dropped = sift(target, weighing, held.encode, held.place, layout)
    dropped = report_dropped(schema, dropped, held.count, int(np.count_nonzero(keep)))
    if keep.all():
        return target, y, weight, dropped
    held.keep(keep)
    return target, y[keep], None if weight is None else weight[keep], dropped


def _check_no_totals(
    target: Column, y: Cells, numbers: Mapping[Column, Cells], held: Held
) -> None:
    """Catch totals that bear no label. Under classification their target is empty."""
    if checks.ends_in_sum(y) and (
        not numbers or any(map(checks.ends_in_sum, numbers.values()))
    ):
        raise totals_error(
            f"its {quote(target.name)} is the sum of the rows above",
            held.place(len(y) - 1),
        )
