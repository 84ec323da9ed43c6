"""Arrow arrays into NumPy, and the fast route from text to numbers.

Arrow's own `to_numpy` and `array` import pandas wherever it is installed, which takes
longer than reading most tables. So arrays cross over as bare buffers.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treecomp.data.raw import DIGITS, Raw
from treecomp.ir.cells import Mask
from treecomp.ir.values import EXACT_IN_DOUBLE

_GLANCE = 256
_FEW = 64
"""So few distinct values in a glance are quicker to decide on one by one."""
_MOST_WORDS = 8
_SAMPLES = 32
_FEW_TEXTS = 10_000
_ZERO, _POINT, _COMMA, _UTC = b"0.,Z"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLUES = {
    "proof": re.compile(r"^[-+]?(0\d*|\d{4,})?[.,]|[.,](\d{0,2}|\d{4,}|\d*[eE].*)$"),
    "open": re.compile(r"[.,]"),
    "whole": re.compile(r"^[-+]?[1-9]\d{0,2}$"),
    DIGITS: re.compile(r"^\d+$"),
}
"""Plain numbers that bear on the decimal mark: `0.125`, else `1.200` beside `950`.
And one of nothing but digits, which may be a code."""


def whole(vector: Any) -> Any:
    """One array from an array or from chunks."""
    if not isinstance(vector, pa.ChunkedArray):
        return vector
    if vector.num_chunks == 1:
        return vector.chunk(0)
    if pa.types.is_string(vector.type) and vector.nbytes >= 2**31:
        vector = vector.cast(pa.large_string())
    return vector.combine_chunks()


def text_array(values: Sequence[str | None]) -> Any:
    if len(values) > _FEW_TEXTS or None in values:
        return pa.array(values, pa.large_string())
    encoded = [str(value).encode(errors="backslashreplace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers)


def index_array(codes: NDArray[Any]) -> Any:
    buffers = [None, pa.py_buffer(codes.astype(np.int64))]
    return pa.Array.from_buffers(pa.int64(), len(codes), buffers)


def are_numbers(text: Any) -> bool:
    try:
        text.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _view(array: Any, dtype: Any, extra: int = 0) -> NDArray[Any]:
    if not len(array):
        return np.zeros(extra, dtype)
    start = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, len(array) + extra, start)


def doubles(array: Any) -> NDArray[np.float64]:
    return _view(array, np.float64)


def _bits(array: Any, buffer: int) -> Mask:
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)
    bits = np.unpackbits(packed, count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(np.bool_)


def _nulls(array: Any) -> Mask | None:
    return ~_bits(array, 0) if array.null_count else None


def where(array: Any, mask: Mask) -> Any:
    packed = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(mask), [None, packed]))


def to_numpy(array: Any) -> tuple[NDArray[Any], Mask | None] | None:
    """The values and the null rows of numbers, booleans, dates, timestamps or durations."""
    kind, types = array.type, pa.types
    if types.is_boolean(kind):
        values: NDArray[Any] = _bits(array, 1)
    elif types.is_date32(kind):
        values = _view(array, np.int32).astype("M8[D]")
    elif types.is_timestamp(kind):
        values = _view(array, f"M8[{kind.unit}]")
    elif types.is_duration(kind):
        values = _view(array, f"m8[{kind.unit}]")
    elif types.is_integer(kind) or types.is_floating(kind):
        letter = "f" if types.is_floating(kind) else str(kind)[0]
        values = _view(array, f"{letter}{kind.byte_width}")
    else:
        return None
    return values, _nulls(array)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def code_text(array: Any) -> Raw | None:
    """Text as its distinct values and codes."""
    coded = pa.types.is_dictionary(array.type)
    if not _is_text(array.type.value_type if coded else array.type):
        return None
    if not coded:
        array = array.dictionary_encode()
    values = array.dictionary.to_pylist()
    codes, null = to_numpy(array.indices) or (np.empty(0), None)
    codes = codes.astype(np.min_scalar_type(len(values)))
    if null is not None:
        codes[null] = len(values)
        values.append(None)
    return Raw(values, codes).without_unused() if coded else Raw(values, codes)


def read_numbers(array: Any) -> Raw | None:
    """Text that is many plain numbers or ISO dates, and at most a few other things, such as `?`."""
    if pa.types.is_decimal(array.type):
        return _read_decimals(array)
    if not _is_text(array.type):
        return None
    glance = array.slice(0, _GLANCE).unique()
    if len(glance) <= _FEW:
        return None
    if array.type == pa.string_view():
        array = array.cast(pa.large_string())
    text = array
    if any(value != value.strip() for value in glance[:4].to_pylist() if value):
        text = pc.ascii_trim_whitespace(array)
    plain = _look_plain(text)
    if plain.all():
        return _parse(text)
    if not plain.any():
        return None
    others = where(array, ~plain)
    if len(others.unique()) > _MOST_WORDS:
        return None
    parsed, rest = _parse(where(text, plain)), code_text(others)
    if parsed is None or rest is None:
        return None
    numbers = np.full(len(array), np.nan)
    numbers[plain] = parsed.numbers
    return replace(
        parsed, values=rest.values, codes=rest.codes, numbers=numbers, coded=~plain
    )


def _read_decimals(array: Any) -> Raw | None:
    """Through text, since Arrow's own cast does not always give the nearest double."""
    nearest = array.cast(pa.string()).cast(pa.float64())
    numbers, null = doubles(nearest), _nulls(nearest)
    numbers = numbers if null is None else np.where(null, np.nan, numbers)
    return None if (np.abs(numbers) >= EXACT_IN_DOUBLE).any() else Raw(numbers=numbers)


def text_bytes(text: Any) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """All the text's bytes, and where in them each row starts and ends."""
    offsets = _view(text, np.int32 if text.type == pa.string() else np.int64, extra=1)
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    return data, offsets - offsets[0] if offsets[0] else offsets


def _look_plain(text: Any) -> Mask:
    """Rows that end in a digit or `Z` and do not begin like the code `007`."""
    data, offsets = text_bytes(text)
    if not len(data):
        return np.zeros(len(text), np.bool_)
    bounds, lengths = offsets.astype(np.intp), offsets[1:] - offsets[:-1]
    first, second = (data[at:].take(bounds[:-1], mode="clip") for at in (0, 1))
    bounds -= 1
    last = data.take(bounds[1:], mode="clip")
    plain: Mask = ((last - _ZERO < 10) | (last == _UTC)) & (lengths > 0)
    plain &= (first != _ZERO) | (second - _ZERO >= 10) | (lengths == 1)
    return plain if not text.null_count else plain & _bits(text, 0)


def _parse(text: Any) -> Raw | None:
    return (_parse_moments if _ISO_DATE.match(text[0].as_py()) else _parse_numbers)(
        text
    )


def _parse_moments(text: Any) -> Raw | None:
    for zone in None, "UTC":
        with suppress(pa.ArrowInvalid):
            moments = _view(text.cast(pa.timestamp("us", zone)), np.int64)
            if np.abs(moments).max() < EXACT_IN_DOUBLE:
                return Raw(numbers=moments.astype(np.float64), kind="timestamp")
    return None


def _parse_numbers(text: Any) -> Raw | None:
    data, offsets = text_bytes(text)
    mark, marked, pointed = ".", data == _POINT, text
    if not marked.any():
        mark, marked = ",", data == _COMMA
        if marked.any():
            pointed = pc.replace_substring(text, ",", ".")
    try:
        numbers = doubles(pointed.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    ends = [int(numbers.argmin()), int(numbers.argmax())]
    if np.abs(numbers[ends]).max() >= EXACT_IN_DOUBLE:
        huge = where(text, np.abs(numbers) >= EXACT_IN_DOUBLE)
        if pc.match_substring_regex(huge, r"^[-+]?\d+$").true_count:
            return None  # Whole numbers that a double would round.
    # The extremes are the likeliest to prove the mark, as 0,125 and 1234,567 do.
    glance = [text[row].as_py() for row in ends]
    position = int(marked.argmax())
    if not marked[position]:
        return Raw(numbers=numbers, samples=_clues(glance))
    row = int(offsets.searchsorted(offsets.dtype.type(position), "right")) - 1
    samples = _clues(glance + text[row : row + _SAMPLES].to_pylist())
    if "proof" not in samples and np.count_nonzero(marked) < len(text):
        # Whole numbers cast doubt on the others, so a glance is not enough.
        for clue in "proof", "whole":
            fitting = text.filter(pc.match_substring_regex(text, _CLUES[clue].pattern))
            samples |= _clues(fitting[:1].to_pylist())
    return Raw(numbers=numbers, mark=mark, samples=samples)


def _clues(texts: Sequence[str]) -> dict[str, str]:
    firsts = ((c, next(filter(p.search, texts), "")) for c, p in _CLUES.items())
    return {clue: text for clue, text in firsts if text}
