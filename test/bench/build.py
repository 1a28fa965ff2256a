"""Builds each program that standard input names, and prints the seconds that clBuildProgram took."""
import os
import sys
import time

import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
for line in sys.stdin:
    folder, name, options = line.rstrip("\n").split("\t")
    os.chdir(folder)
    with open(name, encoding="latin-1") as file:
        # The bare binding, without pyopencl's own cache and added options.
        program = cl._cl._Program(context, file.read())
    start = time.perf_counter()
    program._build(options.encode(), context.devices)
    print(time.perf_counter() - start, flush=True)
