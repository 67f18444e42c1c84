"""`sealane.open`."""

import contextlib
import gc
import io
import os
import random
import zipfile
from pathlib import Path

import pytest
from support import CHUNK, KEY, data, flipped

import sealane

SAMPLES = Path(__file__).parents[2] / "sealane-file" / "tests" / "samples" / "v1"
PLAINTEXT = data(40 * CHUNK + 123)


def write(content, path="file"):
    with sealane.open(path, "wb", key=KEY) as file:
        file.write(content)


def read(path="file", **secret):
    with sealane.open(path, **(secret or {"key": KEY})) as file:
        return file.read()


def test_the_samples_of_the_format_open():
    with_key = read(SAMPLES / "hiae.key.sealed", key_file=SAMPLES / "sample.key")
    passphrase = (SAMPLES / "passphrase.txt").read_text().rstrip("\n")
    assert read(SAMPLES / "aegis-256.passphrase.sealed", passphrase=passphrase) == with_key
    assert with_key.split() == [b"%d" % number for number in range(1, 4001)]


def test_it_reads_and_seeks_like_any_file():
    write(PLAINTEXT)
    choose, model = random.Random(1), io.BytesIO(PLAINTEXT)
    with sealane.open("file", "rb", key=KEY) as file:
        assert file.seekable() and not file.writable() and file.size == len(PLAINTEXT)
        for _ in range(200):
            size = choose.choice([0, 1, 100, CHUNK, 20 * CHUNK])
            method, *arguments = choose.choice(
                [
                    ("seek", choose.randrange(len(PLAINTEXT) + CHUNK)),
                    ("seek", size, os.SEEK_CUR),
                    ("seek", -size, os.SEEK_END),
                    ("read", size),
                    ("readline",),
                    ("tell",),
                ]
            )
            assert getattr(file, method)(*arguments) == getattr(model, method)(*arguments)
        with pytest.raises(ValueError, match="negative"):
            file.seek(-1)
    with pytest.raises(ValueError, match="closed"):
        file.read()


def test_the_standard_library_can_use_it():
    with sealane.open("file", "wb", key=KEY) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("inner", PLAINTEXT)
    with sealane.open("file", key=KEY) as file:
        assert zipfile.ZipFile(file).read("inner") == PLAINTEXT
    with io.TextIOWrapper(sealane.open("file", "wb", key=KEY), "utf-8") as text:
        text.write("é\nb\n")
    with io.TextIOWrapper(sealane.open("file", key=KEY), "utf-8") as text:
        assert list(text) == ["é\n", "b\n"]


def fail_in_a_with_block(file):
    with file:
        file.write(PLAINTEXT)
        raise KeyboardInterrupt


def fail_under_a_wrapper(file):
    with io.TextIOWrapper(file) as text:
        text.write("half")
        raise KeyboardInterrupt


def fail_before_finally(file):
    with contextlib.closing(file):
        raise KeyboardInterrupt


def fail_and_forget(file):
    file.write(PLAINTEXT)
    raise KeyboardInterrupt


def fail_and_forget_a_wrapper(file):
    fail_and_forget(io.BufferedWriter(file))


@pytest.mark.parametrize(
    "fail",
    [
        fail_in_a_with_block,
        fail_under_a_wrapper,
        fail_before_finally,
        fail_and_forget,
        fail_and_forget_a_wrapper,
    ],
)
def test_a_failed_write_leaves_nothing_that_looks_whole(fail, recwarn):
    write(b"old", "existing")
    stream = io.BytesIO()
    for destination in "new", "existing", stream:
        with contextlib.suppress(KeyboardInterrupt):
            fail(sealane.open(destination, "wb", key=KEY))
    gc.collect()
    assert os.listdir() == ["existing"] and read("existing") == b"old"
    with pytest.raises(sealane.DamagedFile, match="truncated"):
        read(io.BytesIO(stream.getvalue()))
    warned = any("discarded" in str(warning.message) for warning in recwarn)
    assert warned == (fail in (fail_and_forget, fail_and_forget_a_wrapper))


def test_closing_in_a_handler_does_not_lose_the_file_quietly():
    file = sealane.open("file", "wb", key=KEY)
    with pytest.raises(KeyError, match="discarded"):
        try:
            raise KeyError
        except KeyError:
            file.close()
    assert not os.listdir()


def test_a_file_can_be_written_while_handling_an_exception():
    early = sealane.open("early", "wb", key=KEY)
    try:
        raise KeyError
    except KeyError:
        early.finish()
        sealane.open("late", "wb", key=KEY).close()
    assert read("early") == read("late") == b""


def test_an_error_of_the_destination_comes_through_and_ends_the_file():
    class Flaky(io.BytesIO):
        def write(self, data):
            if len(data) > CHUNK:
                raise ZeroDivisionError
            return super().write(data)

    file = sealane.open(Flaky(), "wb", key=KEY)
    with pytest.raises(ZeroDivisionError):
        file.write(PLAINTEXT)
    with pytest.raises(OSError, match="earlier error"):
        file.close()


def test_a_forked_child_can_neither_write_nor_discard():
    with sealane.open("file", "wb", key=KEY) as file:
        if (child := os.fork()) == 0:
            try:
                file.write(b"child")
            except io.UnsupportedOperation:
                file.discard()
                os._exit(0)
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        file.write(b"parent")
    assert read() == b"parent"


def test_replacing_keeps_links_and_permissions():
    write(b"old")
    os.chmod("file", 0o660)
    os.symlink("file", "link")
    write(b"new", "link")
    assert read() == b"new" and os.stat("file").st_mode & 0o777 == 0o660


def test_a_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write(b"through", "pipe")
        assert read(pipe) == b"through"


def test_damage_stops_only_the_reads_that_reach_it():
    write(PLAINTEXT)
    whole = Path("file").read_bytes()
    with sealane.open(io.BytesIO(flipped(whole, 2 * CHUNK + 500)), key=KEY) as file:
        with pytest.raises(sealane.DamagedFile, match="offset 32868"):
            file.read()
        file.seek(3 * CHUNK)
        assert file.read() == PLAINTEXT[3 * CHUNK :]
    with pytest.raises(sealane.DamagedFile):
        read(io.BytesIO(whole[:-1]))


def test_mistakes_are_named_and_change_nothing():
    write(b"old")
    Path("plain").write_text("not encrypted")
    for path, mode, options, error, message in [
        ("file", "rb", {"key": data(32)}, sealane.WrongKey, "wrong key"),
        ("file", "rb", {"passphrase": "x"}, sealane.WrongKey, "needs a key"),
        ("plain", "rb", {"key": KEY}, ValueError, "not a sealane file"),
        ("file", "w", {"key": KEY}, ValueError, "mode must be"),
        ("file", "wb", {}, TypeError, "exactly one"),
        ("file", "wb", {"key": KEY, "passphrase": "x"}, TypeError, "exactly one"),
        ("file", "wb", {"key": b"short"}, ValueError, "32 bytes, not 5"),
        ("file", "wb", {"key_file": "plain"}, ValueError, "line 1 is not a key"),
        ("file", "wb", {"passphrase": ""}, ValueError, "empty"),
        ("file", "wb", {"key": KEY, "cipher": "rot13"}, ValueError, "they can use hiae"),
        ("no/file", "wb", {"key": KEY}, FileNotFoundError, "no/file"),
        (".", "wb", {"key": KEY}, IsADirectoryError, "directory"),
        (io.StringIO(), "wb", {"key": KEY}, TypeError, "binary file object"),
    ]:
        with pytest.raises(error, match=message):
            sealane.open(path, mode, **options)
    assert sorted(os.listdir()) == ["file", "plain"] and read() == b"old"
