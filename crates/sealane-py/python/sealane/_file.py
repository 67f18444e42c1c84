"""Encrypted files as file objects."""

from __future__ import annotations

import builtins
import contextlib
import io
import operator
import os
import shutil
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from functools import partial
from types import TracebackType
from typing import IO, TYPE_CHECKING, Literal, overload

from sealane import _native
from sealane._destination import Borrowed, Destination, at_path

if TYPE_CHECKING:
    from _typeshed import StrOrBytesPath

    from sealane._native import _Buffer


@overload
def open(
    path: StrOrBytesPath | IO[bytes],
    mode: Literal["rb"] = "rb",
    *,
    key: _Buffer | None = None,
    key_file: StrOrBytesPath | None = None,
    passphrase: str | None = None,
) -> FileReader: ...
@overload
def open(
    path: StrOrBytesPath | IO[bytes],
    mode: Literal["wb"],
    *,
    key: _Buffer | None = None,
    key_file: StrOrBytesPath | None = None,
    passphrase: str | None = None,
    cipher: str | None = None,
) -> FileWriter: ...
def open(
    path: StrOrBytesPath | IO[bytes],
    mode: str = "rb",
    *,
    key: _Buffer | None = None,
    key_file: StrOrBytesPath | None = None,
    passphrase: str | None = None,
    cipher: str | None = None,
) -> FileReader | FileWriter:
    """Opens a file in the format of the `sealane` command, to read ("rb") or to write ("wb").

    `path` may also be a binary file object, which is left open. Give one of `key` (32 bytes),
    `key_file` and `passphrase`. `cipher` is for writing; a file names its own.
    """
    check_mode(mode)
    secret = load_secret(key, key_file, passphrase)
    if isinstance(path, str | bytes | os.PathLike):
        return open_path(os.fsdecode(path), mode, secret, cipher)
    if isinstance(path, io.TextIOBase) or not hasattr(path, "read" if mode == "rb" else "write"):
        raise TypeError(f"expected a path or a binary file object, not {type(path).__name__}")
    if mode == "rb":
        return FileReader(path, secret, close_source=False)
    return FileWriter(partial(Borrowed, path), secret, cipher)


def open_path(
    path: str, mode: str, secret: _native.Secret, cipher: str | None
) -> FileReader | FileWriter:
    if mode == "rb":
        return FileReader(builtins.open(path, "rb", buffering=0), secret, close_source=True)
    return FileWriter(partial(at_path, path), secret, cipher)


def check_mode(mode: str) -> None:
    if mode not in ("rb", "wb"):
        raise ValueError(f"mode must be 'rb' or 'wb', not {mode!r}; for text, use io.TextIOWrapper")


def load_secret(
    key: _Buffer | None, key_file: StrOrBytesPath | None, passphrase: str | None
) -> _native.Secret:
    match key, key_file, passphrase:
        case _, None, None if key is not None:
            return _native.Secret.from_key(key)
        case None, _, None if key_file is not None:
            with builtins.open(os.fspath(key_file), "rb") as file:
                return _native.Secret.from_key_file(file.read(_native.MAX_KEY_FILE_LEN + 1))
        case None, None, _ if passphrase is not None:
            return _native.Secret.from_passphrase(passphrase)
    raise TypeError("give exactly one of key, key_file and passphrase")


class _RawReader(io.RawIOBase):
    def __init__(self, source: IO[bytes], secret: _native.Secret, close_source: bool) -> None:
        self._source, self._close_source = source, close_source
        try:
            self._reader = _native.Reader(source, secret)
        except BaseException:
            self.close()
            raise

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._source.seekable()

    def readinto(self, buffer: _Buffer, /) -> int:
        return self._reader.readinto(buffer)

    def readall(self) -> bytes:
        whole = io.BytesIO()
        shutil.copyfileobj(self, whole, 256 * 1024)
        return whole.getvalue()

    def tell(self) -> int:
        return self._reader.tell()

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = operator.index(offset)
        if whence == os.SEEK_CUR:
            position += self._reader.tell()
        elif whence == os.SEEK_END:
            position += self._reader.size()
        elif whence != os.SEEK_SET:
            raise ValueError(f"whence must be 0, 1 or 2, not {whence}")
        if position < 0:
            raise ValueError(f"negative seek position {position}")
        return self._reader.seek(position)

    def close(self) -> None:
        # Dropping the reader wipes its key and its plaintext.
        vars(self).pop("_reader", None)
        super().close()
        if self._close_source:
            self._source.close()


class FileReader(io.BufferedReader):
    """What `sealane.open` returns for "rb". Every byte that it gives is authentic."""

    mode = "rb"

    def __init__(self, source: IO[bytes], secret: _native.Secret, *, close_source: bool) -> None:
        # A small buffer, so that a read fetches little that it was not asked for.
        super().__init__(_RawReader(source, secret, close_source), buffer_size=4096)

    @property
    def size(self) -> int:
        """The length of the plaintext, proved by opening the last chunk."""
        position = self.tell()
        size = self.seek(0, os.SEEK_END)
        self.seek(position)
        return size


def _in_finalizer() -> bool:
    """A wrapper that is collected closes its file, whether or not its job was done."""
    return any(
        frame.f_code.co_name == "__del__" for frame, _ in traceback.walk_stack(sys._getframe())
    )


class FileWriter(io.BufferedIOBase):
    """What `sealane.open` returns for "wb". The file is whole only if its writing ends well."""

    mode = "wb"
    _writer: _native.Writer | None = None
    _forgotten = False

    def __init__(
        self, destination: Callable[[], Destination], secret: _native.Secret, cipher: str | None
    ) -> None:
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._earlier_exception = sys.exception()
        _native.Writer.check_cipher(cipher)
        self._destination = destination()
        try:
            self._writer = _native.Writer(self._destination.file, secret, cipher)
        except BaseException:
            self._destination.discard()
            raise

    @property
    def closed(self) -> bool:
        return self._writer is None

    def writable(self) -> bool:
        return True

    def write(self, data: _Buffer, /) -> int:
        with self._lock:
            return self._usable().write(data)

    def tell(self) -> int:
        with self._lock:
            return self._usable().tell()

    def flush(self) -> None:
        """Up to 16 KiB stay here until the file ends, since only its last chunk can be short."""
        with self._lock:
            self._usable()
            self._destination.file.flush()

    def finish(self) -> None:
        """Ends the file and closes it, even while an exception is being handled."""
        with self._lock:
            writer, self._writer = self._usable(), None
            with contextlib.ExitStack() as unless_whole:
                unless_whole.callback(self._destination.discard)
                writer.finish()
                self._destination.commit()
                unless_whole.pop_all()

    def discard(self) -> None:
        """Gives the file up and closes it."""
        with self._lock:
            writer, self._writer = self._writer, None
            if writer and self._process == os.getpid():
                self._destination.discard()

    def close(self) -> None:
        """Finishes the file; but while an exception is being handled, discards it and re-raises.

        Wrappers such as pyarrow's and `io.TextIOWrapper` close their file on the way out of a
        failure too, and that exception is the only sign of it.
        """
        if self.closed:
            return
        exception = sys.exception()
        if self._forgotten or _in_finalizer():
            self.discard()
            if self._process == os.getpid():
                warnings.warn(
                    "an encrypted file was discarded: it was never closed", RuntimeWarning, 2
                )
        elif exception is None or exception is self._earlier_exception:
            self.finish()
        else:
            self.discard()
            exception.add_note("An encrypted file was discarded. To keep one, call its finish().")
            raise exception

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        _traceback: TracebackType | None,
    ) -> None:
        if kind:
            self.discard()
        elif not self.closed:
            self.finish()

    def _dealloc_warn(self, _wrapper: object) -> None:
        """The `io` wrappers call this when they close a file only because they are collected."""
        self._forgotten = True

    def __del__(self) -> None:
        self.close()

    def _usable(self) -> _native.Writer:
        if self._writer is None:
            raise ValueError("I/O operation on closed file")
        if self._process != os.getpid():
            # Two processes would seal different bytes under the same nonces.
            raise io.UnsupportedOperation("only the process that opened this file can write to it")
        return self._writer
