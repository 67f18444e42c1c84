"""Checks the machine code of the vector kernels. Usage: hot_loops.py x86|arm BINARY

On both, no kernel's loop may call anything but the verdict of a padded mode, and no intrinsic or
vector operation may be left as a function. On Arm, HiAE's loops must meet the paper's instruction
count, and llvm-mca estimates them. Areion must have the form there that needs almost no XORs.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise

from disassembly import KERNEL, Function, Instruction, Loop, functions

BACKENDS = {"x86": {"vaes512", "vaes256", "aesniavx", "aesni"}, "arm": {"neonsha3", "neon"}}
CALLS = {"call", "callq", "bl", "blr"}
# CPU detection is the one use of intrinsics outside the kernels.
INTRINSIC = re.compile(r"core::core_arch::(?!.*(xgetbv|cpuid))")
VECTOR_OPERATION = re.compile(r"<(Xmm|Ymm|Zmm|Vector|Pair)\b.* as (Lanes|OneLane|core::ops::bit)")
# The kernels that walk over the data of one-lane HiAE. Those of its paper form may share their code.
HIAE = re.compile(r"(Groups|AtWidth<(?:Alone|Advance))<Hiae<X1(, true)?>, ")
# Opening a padded mode ends in a loop over lengths that calls out for each verdict, on purpose.
PADDED_OPEN = re.compile(r"BatchKernel<(Cobra|Copa|Julius), \w+, Decrypt>")
# The paper's five XORs a block, and fewer with EOR3.
MOST_XORS = {"neon": 5, "neonsha3": 4}
# The forward permutations, of one state or of four.
AREION = re.compile(r"AtWidth<MapRows<Areion(256|512), .*?(Many<Vector<\w+>, 4>)?>$")
# For each state: the S-box layers, which have an AESMC each, and the XORs.
AREION_COUNTS = {"256": (20, 1), "512": (45, 2)}


def count(loop: Loop, *mnemonics: str) -> int:
    return sum(instruction.mnemonic in mnemonics for instruction in loop)


def vector_accesses(loop: Loop, prefix: str) -> list[Instruction]:
    """Arm's loads ("ld") or stores ("st") of vector registers."""
    return [i for i in loop if i.mnemonic.startswith(prefix) and re.match(r"[qd]\d|\{", i.operands)]


def blocks(loop: Loop) -> int:
    """How many blocks of input one pass of an Arm loop loads."""
    loads = [i for i in vector_accesses(loop, "ld") if not on_stack(i)]
    return sum(len(re.findall(r"\b[qv]\d+", i.operands)) for i in loads)


def on_stack(instruction: Instruction) -> bool:
    return re.search(r"\[(sp|x29)\b", instruction.operands) is not None


def fused_pairs(loop: Loop) -> int:
    """Cores fuse AESE with an AESMC that follows at once and works in the same register."""
    return sum(
        a.mnemonic == "aese"
        and b.mnemonic == "aesmc"
        and set(b.operands.split(", ")) == {a.operands.split(", ")[0]}
        for a, b in pairwise(loop)
    )


def hiae_faults(loop: Loop, backend: str) -> Iterator[str]:
    if {count(loop, "aese"), count(loop, "aesmc"), fused_pairs(loop)} != {2 * blocks(loop)}:
        yield f"{fused_pairs(loop)} adjacent AESE/AESMC pairs for {blocks(loop)} blocks"
    if count(loop, "eor", "eor3") > MOST_XORS[backend] * blocks(loop):
        yield f"{count(loop, 'eor', 'eor3')} XORs for {blocks(loop)} blocks"
    if any(map(on_stack, vector_accesses(loop, "ld") + vector_accesses(loop, "st"))):
        yield "state is spilled"


def call_faults(loop: Loop) -> Iterator[str]:
    if count(loop, *CALLS):
        yield f"the loop at {loop[0].address:#x} makes a call"


def is_verdict_loop(loop: Loop, kernel_name: str) -> bool:
    has_aes = any("aes" in instruction.mnemonic for instruction in loop)
    return bool(PADDED_OPEN.match(kernel_name)) and count(loop, *CALLS) == 1 and not has_aes


def estimate_cycles(loop: Loop) -> float:
    """Cycles for one pass in llvm-mca's model of Neoverse V2, which has no instruction fusion.

    The core runs each pair as one operation of AESE's cost, so the AESMCs are left out.
    """
    passes = 200
    body = (f"{i.mnemonic} {i.operands}" for i in loop if not i.target() and i.mnemonic != "aesmc")
    command = ["llvm-mca-22", "-mtriple=aarch64", "-mcpu=neoverse-v2", "-mattr=+aes,+sha3"]
    command += [f"-iterations={passes}", "-all-views=false", "-summary-view"]
    report = subprocess.check_output(command, input="\n".join(body), text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / passes


def describe(loop: Loop) -> str:
    per_block = {
        "pairs": fused_pairs(loop),
        "XORs": count(loop, "eor", "eor3"),
        "moves": sum(i.mnemonic in ("mov", "movi") and i.operands[0] == "v" for i in loop),
        "instructions": len(loop),
        "estimated cycles": estimate_cycles(loop),
    }
    figures = ", ".join(f"{n / blocks(loop):.2f} {name}" for name, n in per_block.items())
    return f"{'data' if vector_accesses(loop, 'st') else 'AD'} loop, per block: {figures}"


def assert_caught(faults: Callable[[Loop], Iterator[str]], spoiled: Loop, expected: str) -> None:
    assert any(expected in fault for fault in faults(spoiled)), (
        f"a planted fault passed: {expected}"
    )


def check_hiae(kernel: Function, backend: str, name: str) -> Iterator[str]:
    def faults(loop: Loop) -> Iterator[str]:
        return hiae_faults(loop, backend)

    # Sixteen steps bring every word of the state back to its register.
    main_loops = [loop for loop in kernel.loops() if blocks(loop) >= 16]
    if len(main_loops) != (1 if name.startswith("AtWidth<Advance") else 2):
        yield f"{len(main_loops)} unrolled loops, where AD and data should have one each"
    for loop in main_loops:
        print(f"{backend} {name}: {describe(loop)}")
        yield from faults(loop)
        assert_caught(faults, [*loop, Instruction("str", "q0, [sp, #0x10]")], "spilled")
        assert_caught(faults, loop + [Instruction("eor", "v0.16b")] * len(loop), "XORs")
        assert_caught(faults, sorted(loop, key=lambda i: i.mnemonic), "pairs")


def check_areion(kernel: Function, backend: str, size: str, states: int) -> Iterator[str]:
    layers, xors = AREION_COUNTS[size]

    def faults(code: Loop) -> Iterator[str]:
        if count(code, "eor", "eor3") > xors * states:
            yield f"{count(code, 'eor', 'eor3')} XORs for {states} states"
        # With more states, the rounds may stay a loop.
        if states == 1 and {count(code, "aese"), count(code, "aesmc")} != {layers}:
            yield f"{count(code, 'aese')} AESE and {count(code, 'aesmc')} AESMC"

    code = kernel.code
    yield from faults(code)
    assert_caught(faults, code + [Instruction("eor", "v0.16b")] * 9, "XORs")
    if states == 1:
        assert_caught(faults, [*code, Instruction("aese", "v0.16b, v1.16b")], "AESE")
        figures = ", ".join(f"{count(code, name)} {name}" for name in ("aese", "aesmc", "eor"))
        print(f"{backend} Areion-{size}: {figures}, {fused_pairs(code)} adjacent pairs")


def check_kernel(kernel: Function, arch: str, backend: str, name: str) -> Iterator[str]:
    loops = [loop for loop in kernel.loops() if not is_verdict_loop(loop, name)]
    if name.startswith(("Groups", "AtWidth<Advance", "AtWidth<Alone")) and not loops:
        yield "no loop was found"
    for loop in loops:
        yield from call_faults(loop)
        assert_caught(call_faults, [*loop, Instruction("bl", "0x0")], "call")
    if arch == "arm" and HIAE.match(name):
        yield from check_hiae(kernel, backend, name)
    if arch == "arm" and (areion := AREION.match(name)):
        yield from check_areion(kernel, backend, areion[1], 4 if areion[2] else 1)


def main(arch: str, binary: str) -> int:
    faults, backends, kernels, areion_kernels = [], set(), 0, 0
    for function in sorted(functions(binary), key=lambda function: function.name):
        if kernel := KERNEL.fullmatch(function.name):
            backend = kernel[1].lower().replace("_", "")
            if HIAE.match(kernel[2]):
                backends.add(backend)
            kernels += 1
            areion_kernels += bool(AREION.match(kernel[2]))
            found = check_kernel(function, arch, backend, kernel[2])
            faults += [f"{function.name}: {fault}" for fault in found]
        elif INTRINSIC.match(function.name) or VECTOR_OPERATION.match(function.name):
            faults.append(f"{function.name} was not inlined")
    if backends != BACKENDS[arch]:
        faults.append(f"found HiAE for {sorted(backends)}, not {sorted(BACKENDS[arch])}")
    if arch == "arm" and areion_kernels != 8:
        faults.append(
            f"found {areion_kernels} Areion kernels, not 2 sizes by 2 widths by 2 backends"
        )
    for fault in faults:
        print(f"FAILED {fault}")
    print(f"{arch}: {kernels} kernels, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
