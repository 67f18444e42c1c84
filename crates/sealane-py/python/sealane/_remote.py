"""Reading and writing the files of an fsspec file system."""

import contextlib
import glob
import io
import os
import posixpath
from typing import IO

from fsspec import AbstractFileSystem
from fsspec.implementations.cached import WholeFileCacheFileSystem

from sealane._destination import temporary_name

_LEAST_FETCH = 128  # Any file's header, salt and commitment.
_MOST_AHEAD = 16 * 1024 * 1024


class Ranges(io.RawIOBase):
    """Fetches what is read. On a long run of reads it fetches a quarter of that run ahead.

    fsspec's own caches fetch megabytes for every seek, and with none a large read is a request for
    each 256 KiB.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._fetched = io.BytesIO()
        self._run = 0

    def seekable(self) -> bool:
        return self._file.seekable()

    def read(self, size: int = -1, /) -> bytes:
        if data := self._fetched.read(size):
            return data
        data = self._file.read(max(size, _LEAST_FETCH, min(self._run // 4, _MOST_AHEAD)))
        self._fetched = io.BytesIO(data)
        self._run += len(data)
        return self._fetched.read(size)

    def tell(self) -> int:
        return self._file.tell() - len(self._fetched.getvalue()) + self._fetched.tell()

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if whence == os.SEEK_CUR:
            offset, whence = self.tell() + offset, os.SEEK_SET
        self._file.seek(offset, whence)
        self._fetched, self._run = io.BytesIO(), 0
        return self._file.tell()

    def close(self) -> None:
        super().close()
        self._file.close()


class Upload:
    """A destination on any storage. Given up, it is removed; failing that, it lacks its last chunk.

    Moving a file can cost a copy there, so it goes by way of another name only to replace one.
    """

    def __init__(self, target: AbstractFileSystem, path: str, **options: object) -> None:
        self._target, self._path = target, path
        # Such a cache uploads only on closing, and would not notice a move.
        self._is_cached = isinstance(target, WholeFileCacheFileSystem)
        self._written = path
        if not self._is_cached and target.isfile(path):
            self._written = posixpath.join(posixpath.dirname(path), temporary_name())
        self.file = target.open(self._written, "wb", **options)

    def commit(self) -> None:
        self.file.close()
        if self._written == self._path:
            return
        if glob.has_magic(self._written):  # `mv` would take it for a pattern.
            self._target.cp_file(self._written, self._path)
            self._target.rm_file(self._written)
        else:
            self._target.mv(self._written, self._path)

    def discard(self) -> None:
        if self._is_cached:
            self.file.discard()
            return
        # The failure that led here is the one to report, and each storage has errors of its own.
        with contextlib.suppress(Exception):
            self.file.close()
        with contextlib.suppress(Exception):
            self._target.rm_file(self._written)
