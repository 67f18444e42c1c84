"""Where the bytes of a new file go, and what becomes of them when it is finished or given up."""

import contextlib
import os
import secrets
import stat
from functools import partial
from typing import IO, Protocol


class Destination(Protocol):
    @property
    def file(self) -> IO[bytes]: ...
    def commit(self) -> None: ...
    def discard(self) -> None: ...


class Borrowed:
    """The caller's file object, which stays open. Given up, it lacks its last chunk."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def commit(self) -> None:
        pass

    def discard(self) -> None:
        pass


class Device:
    """A pipe or a device, which cannot be replaced."""

    def __init__(self, path: str) -> None:
        self.file = open(path, "wb", buffering=0)  # noqa: SIM115

    def commit(self) -> None:
        self.file.close()

    discard = commit


def temporary_name() -> str:
    return f".sealane-{secrets.token_hex(8)}.tmp"


class Staged:
    """A file beside the path, which takes its place only when it is whole."""

    def __init__(self, path: str, old: os.stat_result | None) -> None:
        if old:
            # Renaming would get around a file's being read-only.
            os.close(os.open(path, os.O_WRONLY))
        self._path = os.path.realpath(path)
        self._temporary = os.path.join(os.path.dirname(self._path), temporary_name())
        mode = old.st_mode & 0o777 if old else 0o666
        try:
            opener = partial(os.open, mode=mode)
            self.file = open(self._temporary, "xb", buffering=0, opener=opener)  # noqa: SIM115
        except OSError as error:
            error.filename = path
            raise
        if old:
            # The umask may have cleared bits. Not every file system has any to set.
            with contextlib.suppress(OSError):
                os.chmod(self._temporary, mode)

    def commit(self) -> None:
        os.fsync(self.file.fileno())
        self.file.close()
        os.replace(self._temporary, self._path)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.file.close()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._temporary)


def at_path(path: str) -> Destination:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        return Staged(path, None)
    return Staged(path, old) if stat.S_ISREG(old.st_mode) else Device(path)
