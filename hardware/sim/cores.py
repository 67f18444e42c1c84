"""The two cores, and messages whose answers come from the vector files or from the library."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[2]
SEALANE = os.environ.get("SEALANE", ROOT / "target/debug/sealane")
FORGED = 4  # The command's exit status.

# The paper's two inputs, as bytes of associated data and of message.
SHORT = (128, 256)
LONG = (128, 160_000)
# One clock loads the key and nonce, and one makes the tag or the verdict.
INTERFACE_CYCLES = 2


@dataclass(frozen=True)
class Message:
    key: bytes
    nonce: bytes
    ad: bytes
    msg: bytes
    ct: bytes
    tag: bytes


@dataclass(frozen=True)
class Core:
    algorithm: str
    chunk_bytes: int
    tag_bytes: int
    rounds: int  # of the initialisation, and again of the finalisation
    vector_files: tuple[str, ...]
    paper_cycles: tuple[int, int]

    def chunks(self, length: int) -> int:
        return -(-length // self.chunk_bytes)

    def known_answers(self) -> list[Message]:
        vectors = ROOT / "crates/sealane/tests/vectors"
        return [
            Message(**{field: bytes.fromhex(value) for field, value in case.items()})
            for file in self.vector_files
            for case in json.loads((vectors / file).read_text())["cases"]
        ]

    def random_message(self, rng: Random, ad_bytes: int, msg_bytes: int) -> Message:
        key, nonce, ad, msg = map(rng.randbytes, (32, 16, ad_bytes, msg_bytes))
        sealed = self._raw("seal", key, nonce, ad, msg)
        sealed.check_returncode()
        return Message(key, nonce, ad, msg, sealed.stdout[:msg_bytes], sealed.stdout[msg_bytes:])

    def library_accepts(self, message: Message) -> bool:
        opened = self._raw("open", message.key, message.nonce, message.ad, message.ct + message.tag)
        if opened.returncode != FORGED:
            opened.check_returncode()
        return opened.returncode == 0

    def _raw(
        self, verb: str, key: bytes, nonce: bytes, ad: bytes, data: bytes
    ) -> subprocess.CompletedProcess[bytes]:
        command = [SEALANE, "raw", verb, "-a", self.algorithm, "--research"]
        command += ["--key", key.hex(), "--nonce", nonce.hex(), "--ad", ad.hex()]
        return subprocess.run(command, input=data, capture_output=True, check=False)


# By the name of the top module.
CORES = {
    "aether_core": Core("aether", 48, 16, 20, ("aether.json",), (49, 3377)),
    "rocca_s_core": Core(
        "rocca-s", 32, 32, 16, ("rocca-s.published.json", "rocca-s.json"), (44, 5036)
    ),
}
