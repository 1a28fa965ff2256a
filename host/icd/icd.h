// What the generated entry points, the process guard and the Go side share.
#ifndef CLHOST_ICD_H
#define CLHOST_ICD_H

#include <xmmintrin.h>

#include "driver.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

extern HIDDEN const struct clhost_dispatch clhost_dispatch;

// A shortcut lets C repeat a clSetKernelArg that succeeded; see arguments_unsafe.go.
struct shortcut {
	size_t size;                 // 0 if there is none
	void *value;                 // where a value goes,
	const struct handle *object; // or else the object that is set,
	uint64_t serial;             // and its serial number then
	uintptr_t context;           // if not 0, any buffer of this context may take the object's place,
	bool swapped;                // which Go has yet to hear of
};

// A handle points at one of these, in one of clhost_shelves.
struct handle {
	// These two are all that the loader looks at.
	uintptr_t dispatch, dispatch_data;
	uint64_t serial;   // tells apart the objects that have had this handle; 0 for none
	uintptr_t context; // of a buffer that has been an argument
	// A kernel's. None before first_swapped is swapped.
	struct shortcut *shortcuts;
	cl_uint shortcut_count, first_swapped;
};

// A shelf is an array of handles. The list of them ends in one of no bytes.
struct shelf {
	uintptr_t start;
	size_t bytes;
};
enum { CLHOST_SHELVES = 20 };
extern struct shelf clhost_shelves[CLHOST_SHELVES + 1];

// clhost_repeat_arg is true if it has done what clSetKernelArg would.
HIDDEN bool clhost_repeat_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value);

// clhost_extension_function returns an extension's entry point, or NULL.
HIDDEN void *clhost_extension_function(const char *name);

// clhost_enter readies the calling thread for Go, and clhost_resume_float_mode must follow. It is
// false in a forked child, where Go's threads are gone.
HIDDEN bool clhost_enter(void);

// Go assumes the default floating-point mode: round to nearest, keep denormals, trap on nothing.
// So the application's mode and exception flags are set aside while it runs.
extern HIDDEN PER_THREAD unsigned clhost_float_mode;

static inline void clhost_suspend_float_mode(void) {
	clhost_float_mode = _mm_getcsr();
	if ((clhost_float_mode & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
}

static inline void clhost_resume_float_mode(void) { _mm_setcsr(clhost_float_mode); }

// clhost_on_own_thread is true on the threads that the driver has made.
HIDDEN bool clhost_on_own_thread(void);

// clhost_count_caller adds to the number of the application's threads that have called the driver and still run.
HIDDEN void clhost_count_caller(int change);

#endif
