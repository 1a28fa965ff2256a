#pragma once

#include <dlfcn.h>
#include <stdint.h>

#define RENDER_NODE "/dev/dri/renderD128"

// NEXT is the function of that name that this library hides.
#define NEXT(name)                                                             \
  ({                                                                           \
    static __typeof__(&name) next;                                             \
    next ? next : (next = dlsym(RTLD_NEXT, #name));                            \
  })

// clhost_gpu_of returns the simulated GPU behind a descriptor, or 0.
__attribute__((visibility("hidden"))) uintptr_t clhost_gpu_of(int fd);
