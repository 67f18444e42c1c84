"""cocotb tests, the same for both cores. simulate.py runs them."""

import json
import re
from dataclasses import replace
from pathlib import Path
from random import Random

import cocotb
from cocotb.triggers import Timer

from bench import OUTPUT_PORTS, Bench, in_beat, job, out_beat
from cores import CORES, INTERFACE_CYCLES, LONG, SHORT

dut = cocotb.top
core = CORES[dut._name]
CHUNK = core.chunk_bytes
SECRETS = [dut.stream.key, *(word for word in dut if re.fullmatch(r"s\d", word._name))]
driven = {}


async def set_inputs(inputs):
    """Lowers the clock, and lets the inputs settle."""
    dut.clk.value = 0
    for port, value in inputs.items():
        if driven.get(port) != value:
            dut[port].value = driven[port] = int(value)
    await Timer(1, "ns")


async def rising_edge():
    dut.clk.value = 1
    await Timer(1, "ns")


async def step(bench):
    """Runs one clock, and says whether it updated the state. An X on any output is an error."""
    await set_inputs(bench.drive())
    bench.observe({port: int(dut[port].value) for port in OUTPUT_PORTS})
    updates = int(dut.update.value)
    await rising_edge()
    return updates


def assert_wiped():
    assert len(SECRETS) >= 8
    assert not any(int(register.value) for register in SECRETS)


async def reset():
    """One clock of reset, with the other inputs left as they are: undriven, the first time."""
    await set_inputs({"rst": 1})
    assert not dut.start_ready.value and not dut.in_ready.value
    await rising_edge()
    assert_wiped()


async def run(jobs, stall=0, seed=0):
    bench = Bench(core, jobs, stall, seed)
    while not bench.done:
        await step(bench)
    assert_wiped()


def flip(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@cocotb.test
@cocotb.parametrize(decrypt=[False, True])
async def known_answers(_, decrypt):
    await reset()
    await run([job(core, message, decrypt) for message in core.known_answers()])


@cocotb.test
async def every_partial_length(_):
    rng = Random(1)
    messages = [core.random_message(rng, CHUNK - length, length) for length in range(CHUNK + 1)]
    await reset()
    await run([job(core, message, decrypt=True) for message in messages])


@cocotb.test
@cocotb.parametrize(stall=[0.2, 0.7])
async def random_messages_with_stalls(_, stall):
    rng = Random(stall)
    lengths = [(0, 0), (CHUNK, 0), (0, 1)]
    lengths += [(rng.randrange(3 * CHUNK), rng.randrange(8 * CHUNK)) for _ in range(4)]
    messages = [core.random_message(rng, *pair) for pair in lengths]
    jobs = [job(core, message, decrypt) for message in messages for decrypt in (False, True)]
    rng.shuffle(jobs)
    await reset()
    await run(jobs, stall, seed=2)


@cocotb.test
async def a_result_waits_while_the_next_message_starts(_):
    rng = Random(3)
    jobs = [job(core, core.random_message(rng, 0, 0), decrypt) for decrypt in (False, True)]
    bench = Bench(core, jobs)
    await reset()
    while not dut.out_valid.value:
        await step(bench)
    bench.blocked = True
    for _ in range(60):
        await step(bench)
    assert len(bench.started_at) == 2
    bench.blocked = False
    while not bench.done:
        await step(bench)


@cocotb.test
async def empty_beats_change_nothing(_):
    message = core.random_message(Random(4), CHUNK + 5, CHUNK + 7)
    jobs = [job(core, message, decrypt) for decrypt in (False, True)]
    for padded in jobs:
        data, tag = padded.inputs[:4], padded.inputs[4:]
        padded.inputs = []
        for i, beat in enumerate(data):
            padded.inputs += [in_beat(core, b"", ad=i % 2 == 1), beat | {"in_last": 0}]
        padded.inputs += [in_beat(core, b"", last=True), *tag]
    await reset()
    await run(jobs, stall=0.2)


@cocotb.test
async def forgeries_are_refused(_):
    rng = Random(5)
    good = core.random_message(rng, 5, CHUNK + 3)
    # One bit in every 32 of the tag, and its two ends.
    bits = [0, 8 * core.tag_bytes - 1]
    bits += [word + rng.randrange(32) for word in range(0, 8 * core.tag_bytes, 32)]
    forged = [replace(good, tag=flip(good.tag, bit)) for bit in bits]
    forged += [
        replace(good, **{f: flip(getattr(good, f), 9)}) for f in ("key", "nonce", "ad", "ct")
    ]
    assert core.library_accepts(good) and not any(map(core.library_accepts, forged))
    jobs = [job(core, message, decrypt=True, authentic=False) for message in forged]
    for garbled in jobs[len(bits) :]:
        for beat in garbled.outputs[:-1]:
            del beat["out_data"]
    await reset()
    await run([*jobs, job(core, good, decrypt=True)], stall=0.2)


@cocotb.test
async def broken_framing_is_an_error(_):
    message = core.random_message(Random(6), 2 * CHUNK, 2 * CHUNK)
    full, tag_keep = (1 << CHUNK) - 1, (1 << core.tag_bytes) - 1
    # Whether to decrypt, which input beat to change, and how.
    faults = [
        (False, 0, {"in_keep": full >> 1}),  # More associated data after a short beat of it.
        (True, 2, {"in_keep": full >> 1}),  # More message after a short beat of it.
        (False, 3, {"in_ad": 1}),  # Associated data after the message.
        (True, 3, {"in_keep": full ^ 4}),  # A gap.
        (False, 1, {"in_keep": full ^ 1}),  # A gap at the start.
        (True, 4, {"in_keep": tag_keep >> 1}),  # The right tag, cut short.
        (True, 4, {"in_keep": 0}),
    ]
    jobs = []
    for decrypt, index, change in faults:
        broken = job(core, message, decrypt)
        broken.inputs[index] |= change
        emitted = sum(not beat["in_ad"] for beat in broken.inputs[:4])
        broken.outputs = [{"out_last": 0}] * emitted + [out_beat(b"", last=True, error=True)]
        jobs.append(broken)
    await reset()
    await run([*jobs, job(core, message, decrypt=False)], stall=0.2)


@cocotb.test
async def a_reset_abandons_the_message(_):
    rng = Random(7)
    abandoned = core.random_message(rng, CHUNK + 1, 2 * CHUNK + 1)
    rounds = core.rounds
    await reset()
    # In the initialisation, the associated data, the message and the finalisation; just before the
    # result; and with the result in the output register.
    for i, cycles in enumerate([5, *(rounds + n for n in (2, 4, 9, rounds + 6, rounds + 7))]):
        bench = Bench(core, [job(core, abandoned, decrypt=i % 2 == 0)])
        for _ in range(cycles):
            await step(bench)
        assert not bench.done
        await reset()
        await run([job(core, core.random_message(rng, 3, CHUNK + 2), decrypt=i % 3 == 0)])


async def count_cycles(lengths, decrypt):
    """The updates of one message, and the clocks from its start to that of the next."""
    rng = Random(8)
    messages = [core.random_message(rng, *pair) for pair in (lengths, (0, 0))]
    bench = Bench(core, [job(core, message, decrypt) for message in messages])
    await reset()
    updates = 0
    while len(bench.started_at) < 2:
        updates += await step(bench)
    return updates, bench.started_at[1] - bench.started_at[0]


@cocotb.test
async def the_cycle_counts_are_the_papers(_):
    counts = [await count_cycles(lengths, decrypt=False) for lengths in (SHORT, LONG)]
    assert counts == [(cycles, cycles + INTERFACE_CYCLES) for cycles in core.paper_cycles]
    assert await count_cycles(SHORT, decrypt=True) == counts[0]
    Path("cycles.json").write_text(json.dumps(counts))
