"""Checks kernels against numpy and prints the name of each that is right.

With a folder as argument, it runs only the program binaries in that folder.
"""
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl.array import to_device

HERE = Path(__file__).parent
BINARIES = Path(sys.argv[1]) if sys.argv[1:] else None
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)


def launch(name: str, size: tuple, group: tuple | None, *args: object) -> np.ndarray:
    """Runs a kernel and returns what its last argument then holds."""
    if BINARIES:
        program = cl.Program(context, context.devices, [(BINARIES / name).read_bytes()])
    else:
        example = HERE / f"../../examples/{name}.cl"
        program = cl.Program(context, (example if example.exists() else HERE / "workloads.cl").read_text())
    arrays = {id(a): to_device(queue, a) for a in args if isinstance(a, np.ndarray)}
    cl.Kernel(program.build(), name)(queue, size, group, *(arrays[id(a)].data if id(a) in arrays else a for a in args))
    return arrays[id(args[-1])].get()


def saxpy() -> None:
    x, y = random.random((2, 10_007), np.float32)
    assert_allclose(launch("saxpy", x.shape, None, np.float32(2.5), x, y), 2.5 * x + y, rtol=1e-6)


def matmul() -> None:
    a, b, c = random.random((3, 64, 64), np.float32)
    assert_allclose(launch("matmul", (64, 64), (16, 16), np.int32(64), a, b, c), a @ b, rtol=1e-5)


def reduction() -> None:
    x = random.integers(-(2**40), 2**40, 64 * 128)
    sums = launch("reduction", x.shape, (128,), x, cl.LocalMemory(8 * 128), np.zeros(64, np.int64))
    assert_array_equal(sums, x.reshape(64, 128).sum(axis=1))


def histogram() -> None:
    x = random.binomial(255, 0.5, 256 * 200).astype(np.uint8)
    assert_array_equal(launch("histogram", x.shape, (256,), x, np.zeros(256, np.uint32)), np.bincount(x, minlength=256))


def nbody() -> None:
    bodies = random.random((300, 4), np.float32)
    offsets = bodies[None, :, :3].astype(float) - bodies[:, None, :3]
    pulls = bodies[None, :, 3] * ((offsets**2).sum(axis=2) + 0.01) ** -1.5
    velocities = launch("nbody", (300,), None, np.float32(0.5), bodies, np.zeros_like(bodies))
    assert_allclose(velocities[:, :3], 0.5 * (offsets * pulls[..., None]).sum(axis=1), rtol=1e-3, atol=1e-3)


def collatz() -> None:
    def steps(n: int) -> int:
        return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

    assert_array_equal(launch("collatz", (1000,), None, np.zeros(1000, np.int32)), [steps(n + 1) for n in range(1000)])


for check in (saxpy, matmul, reduction, histogram, nbody, collatz):
    if not BINARIES or (BINARIES / check.__name__).exists():
        check()
        print(check.__name__)
