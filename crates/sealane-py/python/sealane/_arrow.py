"""Arrow columns to and from the buffers that the native code works on. Only a column imports this."""

import sys
from typing import Any, NamedTuple

import pyarrow as pa

_OFFSET_WIDTHS = {pa.binary(): 4, pa.string(): 4, pa.large_binary(): 8, pa.large_string(): 8}


class Chunk(NamedTuple):
    first: int
    len: int
    width: int
    """The bytes in an offset, or in a row if there are no offsets."""
    validity: pa.Buffer | None
    offsets: pa.Buffer | None
    data: pa.Buffer | None


def chunks(column: Any) -> list[Chunk]:
    if not isinstance(column, pa.ChunkedArray):
        column = pa.chunked_array([pa.array(column)] if _is_array(column) else column)
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return chunks(column.cast(kind.storage_type))
    if pa.types.is_dictionary(kind):
        return chunks(column.cast(kind.value_type))
    if kind in (pa.binary_view(), pa.string_view(), pa.null()):
        return chunks(column.cast(pa.large_binary()))
    if kind not in _OFFSET_WIDTHS and not pa.types.is_fixed_size_binary(kind):
        raise TypeError(f"an Arrow column must be binary or string, not {kind}")
    return [_take_apart(array) for array in column.chunks if len(array)]


def _is_array(column: Any) -> bool:
    return hasattr(column, "__arrow_c_array__")


def _take_apart(array: pa.Array) -> Chunk:
    validity, *offsets, data = array.buffers()
    if offsets:
        width = _OFFSET_WIDTHS[array.type]
        return Chunk(array.offset, len(array), width, validity, offsets[0], data)
    return Chunk(array.offset, len(array), array.type.byte_width, validity, None, data)


def allocate(size: int) -> pa.Buffer:
    return pa.allocate_buffer(size)


def column(like: Any, count: int, validity: pa.Buffer, offsets: pa.Buffer, data: pa.Buffer) -> Any:
    used = int.from_bytes(offsets[-8:], sys.byteorder)
    array = pa.Array.from_buffers(pa.large_binary(), count, [validity, offsets, data[:used]])
    return array if _is_array(like) else pa.chunked_array([array])
