"""The fast route to CSV: Arrow joins the fields, and most columns need no change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treecomp.data import arrow
from treecomp.data.raw import Raw
from treecomp.data.sinks.fields import csv_field
from treecomp.threads import each

_STRUCTURE = b',"\r\n'
_SAFE_FIRST = np.ones(256, np.bool_)
"""The bytes that begin neither a formula nor any space that could come before one."""
_SAFE_FIRST[[*range(ord(" ") + 1), *b"=+-@\xc2\xe1\xe2\xe3\xef"]] = False


def arrow_lines(columns: Sequence[Any], count: int) -> memoryview:
    comma, line_end, nothing = arrow.text_array([",", "\n", ""])
    *others, last = each(_fields, columns, count)
    last = pc.binary_join_element_wise(last, line_end, nothing)
    lines = pc.binary_join_element_wise(*others, last, comma, null_handling="replace")
    return arrow.text_bytes(lines)[0].data


def _fields(column: Any) -> Any:
    if isinstance(column, Raw):
        distinct = arrow.text_array([csv_field(value) for value in column.values])
        return distinct.take(arrow.index_array(column.codes))
    if not isinstance(column, Sequence):
        array = arrow.whole(column)
        try:
            text = array.cast(pa.large_string())
        except pa.ArrowException:  # Lists, records and bytes have no text of their own.
            column = array.to_pylist()
        else:
            return text if _is_safe(text) else _fields(arrow.code_text(text))
    return arrow.text_array([csv_field(value) for value in column])


def _is_safe(text: Any) -> bool:
    data, offsets = arrow.text_bytes(text)
    if not len(data):
        return True
    if any((data == byte).any() for byte in _STRUCTURE):
        return False
    first = data.take(offsets[:-1], mode="clip")
    doubtful = ~_SAFE_FIRST[first] & (offsets[1:] > offsets[:-1])
    return not doubtful.any() or arrow.are_numbers(arrow.where(text, doubtful))
