import pytest
from support import KEY

import sealane


@pytest.fixture
def cipher():
    return sealane.Aead("hiae", KEY)


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
