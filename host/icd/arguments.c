#include "icd.h"

struct handle *clhost_handles;
size_t clhost_handle_bytes;

bool clhost_repeat_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
	const struct handle *h = (const struct handle *)kernel;
	size_t offset = (uintptr_t)h - (uintptr_t)clhost_handles;
	if (offset >= clhost_handle_bytes || offset % sizeof *h != 0 || index >= h->shortcut_count) return false;
	const struct shortcut *s = &h->shortcuts[index];
	if (size != s->size || size == 0 || value == NULL) return false;
	if (s->object != NULL) return memcmp(value, &s->object, sizeof s->object) == 0 && s->object->serial == s->serial;
	if (size == sizeof(cl_int)) { // a constant size spares the commonest case a call
		memcpy(s->value, value, sizeof(cl_int));
	} else {
		memcpy(s->value, value, size);
	}
	return true;
}
