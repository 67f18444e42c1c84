"""The `sealane` protocol of fsspec: encrypted files on any other file system."""

from __future__ import annotations

import os
from functools import cached_property, partial
from typing import IO, TYPE_CHECKING, Any, cast

import fsspec
from fsspec.core import get_compression
from fsspec.implementations.chained import ChainedFileSystem
from fsspec.implementations.local import LocalFileSystem

from sealane import _native
from sealane._file import FileReader, FileWriter, check_mode, load_secret, open_path
from sealane._remote import Ranges, Upload

if TYPE_CHECKING:
    from _typeshed import StrOrBytesPath


def _bare(url: str) -> str:
    if url.startswith("sealane::"):
        return url.rpartition("::")[2]
    return url.removeprefix("sealane://")


def _on_target(name: str) -> Any:
    """A method that has nothing to do with the content of files."""

    def method(self: SealaneFileSystem, path: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.target, name)(self._strip_protocol(path), *args, **kwargs)

    return method


class SealaneFileSystem(ChainedFileSystem):  # type: ignore[misc]
    """Encrypts the content of files, but not their names or sizes.

    `sealane://PATH` is a local file, and `sealane::URL` one on any storage. Give one of `key`,
    `key_file` and `passphrase`, as for `sealane.open`. A pickle holds the first and the last, but
    only the name of a key file, which each process reads when it first needs it. `fs` is the file
    system underneath, if no URL names it.
    """

    protocol = "sealane"
    # The cache of instances would keep keys for as long as the process lives.
    cachable = False

    def __init__(
        self,
        *,
        key: bytes | None = None,
        key_file: StrOrBytesPath | None = None,
        passphrase: str | None = None,
        cipher: str | None = None,
        fs: fsspec.AbstractFileSystem | None = None,
        target_protocol: str | None = None,
        target_options: dict[str, Any] | None = None,
        fo: str | None = None,
    ) -> None:
        super().__init__()
        _native.Writer.check_cipher(cipher)
        self._load_secret = partial(load_secret, key, key_file, passphrase)
        if key_file is None:
            # This is kept for pickles, so it must not be a buffer that its owner then wipes.
            if key is not None and not isinstance(key, bytes):
                raise TypeError(f"a file system's key must be bytes, not {type(key).__name__}")
            self._secret = self._load_secret()
        self._cipher = cipher
        self.target = fs or fsspec.filesystem(target_protocol or "file", **(target_options or {}))
        self.root_marker = self.target.root_marker
        # fsspec needs this as a class method, but only an instance knows its target's rules.
        self.__dict__.update(_strip_protocol=self._target_path, _parent=self._target_parent)

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        if isinstance(path, list):
            return [cls._strip_protocol(item) for item in path]
        text = os.fspath(path)
        if text.startswith("sealane://") and _bare(text):
            # Listings are absolute, and pyarrow wants them to start with the path it was given.
            return LocalFileSystem._strip_protocol(_bare(text))
        return _bare(text)

    def _target_path(self, path: Any) -> Any:
        if isinstance(path, list):
            return [self._target_path(item) for item in path]
        return self.target._strip_protocol(_bare(os.fspath(path)))

    def _target_parent(self, path: str) -> Any:
        return self.target._parent(self._target_path(path))

    @cached_property
    def _secret(self) -> _native.Secret:
        return self._load_secret()

    def open(
        self,
        path: str,
        mode: str = "rb",
        block_size: int | None = None,
        cache_options: object = None,
        compression: str | None = None,
        **options: Any,
    ) -> Any:
        if "r" not in mode and get_compression(path, compression):
            raise NotImplementedError(
                "a compressor would not close the file, which would then be discarded; "
                "use fsspec.open(url, mode, compression=...)"
            )
        return super().open(path, mode, block_size, cache_options, compression, **options)

    def _open(
        self,
        path: str,
        mode: str = "rb",
        block_size: int | None = None,
        autocommit: bool = True,
        cache_options: object = None,
        **options: Any,
    ) -> FileReader | FileWriter:
        check_mode(mode)
        secret = self._secret
        if mode == "wb" and not autocommit:
            raise NotImplementedError("sealane files cannot be written in a transaction")
        if isinstance(self.target, LocalFileSystem):
            if mode == "wb" and self.target.auto_mkdir:
                self.makedirs(self._parent(path), exist_ok=True)
            return open_path(path, mode, secret, self._cipher)
        if mode == "wb":
            upload = partial(Upload, self.target, path, block_size=block_size, **options)
            return FileWriter(upload, secret, self._cipher)
        source = Ranges(self.target.open(path, "rb", **(options | {"cache_type": "none"})))
        return FileReader(cast(IO[bytes], source), secret, close_source=True)

    def info(self, path: str, **kwargs: Any) -> dict[str, Any]:
        """A file's size is proved, since readers that split a file by it never look past it."""
        path = self._strip_protocol(path)
        entry = dict(self.target.info(path, **kwargs))
        if entry["type"] == "file":
            with self.open(path) as file:
                entry["size"] = file.size
        return entry

    def ls(self, path: str, detail: bool = True, **kwargs: Any) -> list[Any]:
        """Opens no file, so sizes are unverified. One that no whole file can have is None."""
        entries = self.target.ls(self._strip_protocol(path), detail=detail, **kwargs)
        return [self._with_plaintext_size(entry) if detail else entry for entry in entries]

    def _with_plaintext_size(self, entry: dict[str, Any]) -> dict[str, Any]:
        if entry["type"] != "file" or entry["size"] is None:
            return entry
        return entry | {"size": self._secret.unverified_plaintext_len(entry["size"])}

    def cp_file(self, path1: str, path2: str, **kwargs: Any) -> None:
        self.target.cp_file(self._strip_protocol(path1), self._strip_protocol(path2), **kwargs)

    def invalidate_cache(self, path: str | None = None) -> None:
        self.target.invalidate_cache(path and self._strip_protocol(path))

    created = _on_target("created")
    exists = _on_target("exists")
    isdir = _on_target("isdir")
    isfile = _on_target("isfile")
    makedirs = _on_target("makedirs")
    mkdir = _on_target("mkdir")
    modified = _on_target("modified")
    rm = _on_target("rm")
    rm_file = _on_target("rm_file")
    rmdir = _on_target("rmdir")
    ukey = _on_target("ukey")
