// What the generated entry points, the process guard and the Go side share.
#ifndef CLHOST_ICD_H
#define CLHOST_ICD_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define EXPORT(name, entry) extern __typeof__(name) name __attribute__((alias("entry_" #entry)))

extern HIDDEN const cl_icd_dispatch clhost_dispatch;

// A shortcut lets C repeat a clSetKernelArg that succeeded; see arguments_unsafe.go.
struct shortcut {
	size_t size;                 // 0 if there is none
	void *value;                 // where a value goes,
	const struct handle *object; // or else the object that is set,
	uint64_t serial;             // and its serial number then
};

// A handle points at one of these, in the array clhost_handles.
struct handle {
	uintptr_t dispatch; // all that the loader looks at
	uint64_t serial;    // tells apart the objects that have had this handle; 0 for none
	struct shortcut *shortcuts;
	cl_uint shortcut_count;
};

extern struct handle *clhost_handles;
extern size_t clhost_handle_bytes;

// clhost_repeat_arg is true if it has done what clSetKernelArg would.
HIDDEN bool clhost_repeat_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value);

// clhost_extension_function returns an extension's entry point, or NULL.
HIDDEN void *clhost_extension_function(const char *name);

// clhost_enter readies the calling thread for Go. It is false in a forked child,
// where Go's threads are gone.
HIDDEN bool clhost_enter(void);

// clhost_adopt_handlers moves the application's handlers for the signals that Go's
// threads cannot block to the alternate signal stack.
HIDDEN void clhost_adopt_handlers(void);

static inline void *clhost_refuse(cl_int code, cl_int *errcode_ret) {
	if (errcode_ret != NULL) *errcode_ret = code;
	return NULL;
}

#endif
