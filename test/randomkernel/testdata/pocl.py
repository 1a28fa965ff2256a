"""Runs kernels on PoCL: a JSON job on each line of stdin, its output or an error on stdout."""

import json
import sys
import warnings

import numpy as np
import pyopencl as cl


def run(queue: cl.CommandQueue, job: dict) -> list[int]:
    out = np.zeros(job["Outputs"], np.uint64)
    flags = cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(queue.context, flags, hostbuf=a) for a in (np.array(job["In"], np.uint32), out)]
    program = cl.Program(queue.context, job["Source"]).build("-w", cache_dir=False)
    program.random(queue, (job["Items"],), (job["GroupSize"],), *buffers, np.uint32(job["N"]))
    cl.enqueue_copy(queue, out, buffers[1])
    return out.tolist()


def main() -> None:
    warnings.simplefilter("ignore")
    (platform,) = (p for p in cl.get_platforms() if p.name == "Portable Computing Language")
    queue = cl.CommandQueue(cl.Context(platform.get_devices()))
    for line in sys.stdin:
        try:
            reply = {"Out": run(queue, json.loads(line))}
        except cl.Error as error:
            reply = {"Error": str(error)}
        print(json.dumps(reply), flush=True)


main()
