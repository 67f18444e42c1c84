"""The fsspec protocol, under pandas, pyarrow and Dask."""

import os
import pickle
from pathlib import Path
from typing import ClassVar

import dask.dataframe as dd
import fsspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.spec import AbstractBufferedFile
from support import CHUNK, KEY, data

import sealane

FRAME = pd.DataFrame(np.random.default_rng(1).random((50_000, 10)), columns=list("abcdefghij"))
OPTIONS = {"key": KEY}


class Store(MemoryFileSystem):
    """Like an object store, it is read by range requests, whose sizes it records."""

    requests: ClassVar = []

    def _open(self, path, mode="rb", **options):
        if mode == "rb":
            return Download(self, path, **options)
        return super()._open(path, mode, **options)


class Download(AbstractBufferedFile):
    def _fetch_range(self, start, end):
        content = self.fs.store[self.path].getvalue()[start:end]
        self.fs.requests.append(len(content))
        return content


@pytest.fixture(autouse=True)
def empty_store():
    Store.store.clear()
    Store.pseudo_dirs[:] = [""]
    Store.requests.clear()


@pytest.fixture(params=["sealane://", "sealane::file://", "sealane::memory://"])
def prefix(request):
    return request.param


def test_pandas_reads_and_writes_parquet_and_csv(prefix):
    FRAME.to_parquet(prefix + "t.parquet", storage_options=OPTIONS)
    assert pd.read_parquet(prefix + "t.parquet", storage_options=OPTIONS).equals(FRAME)
    fs, path = fsspec.url_to_fs(prefix + "t.parquet", **OPTIONS)
    with fs.target.open(path) as stored:
        assert sealane.open(stored, key=KEY).read(4) == b"PAR1"
    with pytest.raises(sealane.WrongKey):
        pd.read_parquet(prefix + "t.parquet", storage_options={"key": data(32)})

    small = pd.DataFrame({"name": ["é", "b"]})
    small.to_csv(prefix + "t.csv", index=False, storage_options=OPTIONS)
    assert pd.read_csv(prefix + "t.csv", storage_options=OPTIONS).equals(small)


def test_only_the_needed_ranges_are_fetched():
    fs = fsspec.filesystem("sealane", fs=Store(), **OPTIONS)
    pq.write_table(pa.table(FRAME), "/t.parquet", filesystem=fs)
    assert pq.read_table("/t.parquet", columns=["e"], filesystem=fs).to_pandas().e.equals(FRAME.e)
    assert sum(Store.requests) < Store().size("/t.parquet") / 5

    content = data(1000 * CHUNK)
    fs.pipe_file("/large", content)
    Store.requests.clear()
    assert fs.cat_file("/large", 500 * CHUNK, 500 * CHUNK + 9) == content[500 * CHUNK :][:9]
    assert sum(Store.requests) < 2 * CHUNK
    Store.requests.clear()
    assert fs.cat_file("/large") == content
    assert len(Store.requests) < 30


def test_a_failed_write_leaves_no_file(prefix):
    fs, path = fsspec.url_to_fs(prefix + "t", **OPTIONS)
    table = pa.table(FRAME)
    with pytest.raises(KeyError), pq.ParquetWriter(path, table.schema, filesystem=fs) as writer:
        writer.write_table(table)
        raise KeyError
    assert not fs.exists(path)
    with pytest.raises(KeyError), fsspec.open(prefix + "t", "wt", **OPTIONS) as file:
        file.write("half")
        raise KeyError
    assert not fs.exists(path) and not os.listdir()


def test_a_forgotten_parquet_writer_leaves_no_file(prefix):
    fs, path = fsspec.url_to_fs(prefix + "t", **OPTIONS)
    table = pa.table(FRAME)
    with pytest.warns(RuntimeWarning, match="never closed"):
        pq.ParquetWriter(path, table.schema, filesystem=fs).write_table(table)
    assert not fs.exists(path)


def test_pandas_reads_a_partitioned_directory(prefix):
    frame = pd.DataFrame({"port": ["Brest", "Cork"], "metres": [6.9, 4.1]})
    url = prefix + ("/" if "memory" in prefix else "") + "tides"
    frame.to_parquet(url, partition_cols=["port"], storage_options=OPTIONS)
    assert list(pd.read_parquet(url, storage_options=OPTIONS).metres) == [6.9, 4.1]


def test_compressed_files(prefix):
    with fsspec.open(prefix + "t.gz", "wb", compression="infer", **OPTIONS) as file:
        file.write(b"tide")
    fs, path = fsspec.url_to_fs(prefix + "t.gz", **OPTIONS)
    with pytest.raises(NotImplementedError, match="use fsspec.open"):
        fs.open(path, "wt", compression="infer")
    assert fs.open(path, compression="infer").read() == b"tide"


def test_a_key_that_could_be_wiped_is_refused():
    with pytest.raises(TypeError, match="must be bytes"):
        fsspec.filesystem("sealane", key=bytearray(KEY))


@pytest.mark.parametrize(
    "url",
    [
        "sealane://d",
        "sealane::memory://d",
        "sealane::memory://d[1]",
        "sealane::simplecache::memory://d",
    ],
)
def test_a_file_is_replaced_only_by_a_whole_one(url):
    fs, root = fsspec.url_to_fs(url, **OPTIONS)
    fs.makedirs(root)
    fs.pipe_file(f"{root}/a", b"old")
    with pytest.raises(KeyError), fs.open(f"{root}/a", "wb") as file:
        file.write(data(3 * CHUNK))
        raise KeyError
    assert fs.cat_file(f"{root}/a") == b"old"
    fs.pipe_file(f"{root}/a", b"new")
    assert fs.cat_file(f"{root}/a") == b"new"
    assert len(fs.ls(root)) == 1


def test_listing_copying_and_removing(prefix):
    fs, root = fsspec.url_to_fs(prefix + "folder", **OPTIONS)
    fs.makedirs(root)
    fs.pipe_file(f"{root}/a", data(CHUNK + 1))
    fs.mv(f"{root}/a", f"{root}/b")
    assert [entry["size"] for entry in fs.ls(root)] == [fs.size(f"{root}/b")] == [CHUNK + 1]
    assert fs.cat(f"{prefix}folder/*") == {fs._strip_protocol(f"{root}/b"): data(CHUNK + 1)}
    fs.rm(root, recursive=True)
    assert not fs.exists(root)


def test_a_cut_file_has_no_size():
    fs = fsspec.filesystem("sealane", **OPTIONS)
    fs.pipe_file("file", data(2 * CHUNK))
    os.truncate("file", 68 + CHUNK + 16 + 16)
    with pytest.raises(sealane.DamagedFile):
        fs.size("file")


def test_a_key_file_stays_out_of_pickles(tmp_path):
    Path("my.key").write_text(f"\ufeff{KEY.hex().upper()}\r\n")
    fs = fsspec.filesystem("sealane", key_file=tmp_path / "my.key")
    fs.pipe_file("file", b"x")
    pickled = pickle.dumps(fs)
    assert KEY not in pickled and pickle.loads(pickled).cat_file("file") == b"x"


def test_dask_spreads_the_work_over_processes(tmp_path):
    Path("my.key").write_text(KEY.hex())
    url = f"sealane::file://{tmp_path}/table"
    cluster = LocalCluster(n_workers=2, processes=True, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        assert os.getpid() not in client.run(os.getpid).values()
        key_file = {"key_file": str(tmp_path / "my.key")}
        dd.from_pandas(FRAME, npartitions=4).to_parquet(url, storage_options=key_file)
        assert [path.read_bytes()[:4] for path in Path("table").iterdir()] == [b"\x89SLN"] * 4
        for options in key_file, OPTIONS:
            table = dd.read_parquet(url, storage_options=options)
            assert table[["c"]].compute().equals(FRAME[["c"]])
