package cl

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"clhost/host/check"
)

const (
	deviceAccessFlags = MEM_READ_WRITE | MEM_WRITE_ONLY | MEM_READ_ONLY | MEM_NO_ACCESS_INTEL
	hostAccessFlags   = MEM_HOST_WRITE_ONLY | MEM_HOST_READ_ONLY | MEM_HOST_NO_ACCESS
	hostPointerFlags  = MEM_USE_HOST_PTR | MEM_ALLOC_HOST_PTR | MEM_COPY_HOST_PTR

	// baseAlignment is the alignment of buffers and sub-buffers: that of long16.
	baseAlignment = 128
)

// Mem is a buffer, a sub-buffer or an image.
type Mem struct {
	counted
	context      *Context
	kind         uint32
	flags        uint64
	propertyList []uint64
	// parent is the buffer behind a sub-buffer or an image; origin is a sub-buffer's place in it.
	parent *Mem
	origin uint64

	storage
	// host is the application's memory under MEM_USE_HOST_PTR. Unless the storage is that
	// very memory, the two are reconciled by map and unmap.
	host     []byte
	usesSVM  bool
	image    *image
	external *external // nil unless another driver owns the storage

	mu          sync.Mutex
	mappings    []mapping
	destructors destructors[*Mem]
	// written is used in an object without a parent, for all that share its storage.
	written writeMaps
	watch   watch
}

// intelHintFlags are those that applications pass to any Intel GPU. Only that for linear images changes
// anything here: an allocation is always in the host's memory, and none may exceed the device's limit.
const (
	memLocallyUncached       = 1 << 18
	memForceLinearStorage    = 1 << 19
	memForceHostMemory       = 1 << 20
	memAllowUnrestrictedSize = 1 << 23
	intelHintFlags           = memLocallyUncached | memForceLinearStorage | memForceHostMemory | memAllowUnrestrictedSize
)

func validMemFlags(flags uint64) bool {
	flags &^= MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL
	return flags&^(deviceAccessFlags|hostAccessFlags|hostPointerFlags|intelHintFlags) == 0 &&
		bits.OnesCount64(flags&deviceAccessFlags) <= 1 && bits.OnesCount64(flags&hostAccessFlags) <= 1 &&
		(flags&MEM_USE_HOST_PTR == 0 || flags&hostPointerFlags == MEM_USE_HOST_PTR)
}

func checkHostPointer(flags uint64, host []byte) error {
	if (host != nil) != (flags&(MEM_USE_HOST_PTR|MEM_COPY_HOST_PTR) != 0) {
		return INVALID_HOST_PTR
	}
	return nil
}

// inherit completes the flags of an object made from m, which may narrow m's access
// but not widen it.
func (m *Mem) inherit(flags uint64) (uint64, error) {
	if !validMemFlags(flags) || flags&hostPointerFlags != 0 {
		return 0, INVALID_VALUE
	}
	if m.flags&MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL != 0 {
		return flags | m.flags&hostPointerFlags, nil
	}
	for _, group := range [...]struct{ mask, widest, narrowest uint64 }{
		{deviceAccessFlags, MEM_READ_WRITE, MEM_NO_ACCESS_INTEL},
		{hostAccessFlags, 0, MEM_HOST_NO_ACCESS},
	} {
		own, parent := flags&group.mask, m.flags&group.mask
		switch {
		case own == 0:
			flags |= parent
		case parent != 0 && parent != group.widest && own != parent && own != group.narrowest:
			return 0, INVALID_VALUE
		}
	}
	return flags | m.flags&hostPointerFlags, nil
}

// add gives a complete memory object its life.
func (c *Context) add(m *Mem) *Mem {
	m.context = c
	m.start(m, INVALID_MEM_OBJECT)
	m.startWatch()
	c.hold()
	if m.parent != nil {
		m.parent.hold()
	}
	return m
}

// Release is clReleaseMemObject.
func (m *Mem) Release() error {
	if m.referenceCount() == 1 && atomic.LoadInt32(&m.holds) > 1 && m.parent == nil && !m.usesSVM {
		m.allocation.disown()
	}
	return m.counted.Release()
}

func (m *Mem) destroy() {
	// The GPU lets go first, since a callback commonly frees the host memory.
	if m.parent == nil {
		m.allocation.drop()
	}
	m.destructors.run(m)
	if m.parent != nil {
		for _, v := range m.mappings {
			m.endMapping(v)
			m.watchMapping(v, (*check.Memory).Unmap)
		}
		m.parent.drop()
	}
	m.context.drop()
}

// SetDestructorCallback is clSetMemObjectDestructorCallback.
func (m *Mem) SetDestructorCallback(f func(*Mem)) error { return m.destructors.add(f) }

// CreateBuffer is clCreateBuffer.
func (c *Context) CreateBuffer(flags, size uint64, host []byte) (*Mem, error) {
	return c.CreateBufferWithProperties(nil, flags, size, host)
}

// CreateBufferWithProperties is clCreateBufferWithProperties.
func (c *Context) CreateBufferWithProperties(list []uint64, flags, size uint64, host []byte) (*Mem, error) {
	fd, err := c.dmaBufOf(list)
	switch {
	case err != nil:
		return nil, err
	case !validMemFlags(flags):
		return nil, INVALID_VALUE
	case size == 0 || size > c.device.gpu.MaxAlloc:
		return nil, INVALID_BUFFER_SIZE
	case host != nil && uint64(len(host)) < size:
		return nil, INVALID_HOST_PTR
	}
	if err := checkHostPointer(flags, host); err != nil {
		return nil, err
	}
	m := &Mem{kind: MEM_OBJECT_BUFFER, flags: flags, propertyList: list}
	if fd >= 0 {
		return c.importBuffer(m, fd, size)
	}
	if flags&MEM_USE_HOST_PTR != 0 {
		m.host = host[:size]
		if svm, ok := c.findSVM(addressOf(host)); ok {
			if uint64(len(svm.data)) < size {
				return nil, INVALID_BUFFER_SIZE
			}
			svm.allocation.hold()
			m.storage, m.usesSVM = svm.slice(0, size), true
			return c.add(m), nil
		}
	}
	if !c.useInPlace(m, size) {
		if err := c.allocate(&m.storage, size, host); err != nil {
			return nil, err
		}
	}
	return c.add(m), nil
}

// useInPlace makes m.host the storage of m, if it has size bytes and the GPU can use it where it is.
func (c *Context) useInPlace(m *Mem, size uint64) bool {
	if m.host == nil || uint64(len(m.host)) < size {
		return false
	}
	var err error
	m.storage, err = c.borrow(m.host)
	return err == nil
}

// CreateSubBuffer is clCreateSubBuffer, for the one kind there is: a region.
func (m *Mem) CreateSubBuffer(flags, origin, size uint64) (*Mem, error) {
	if m.kind != MEM_OBJECT_BUFFER || m.parent != nil {
		return nil, INVALID_MEM_OBJECT
	}
	flags, err := m.inherit(flags)
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, INVALID_BUFFER_SIZE
	case !within(origin, size, m.size()):
		return nil, INVALID_VALUE
	case origin%baseAlignment != 0:
		return nil, MISALIGNED_SUB_BUFFER_OFFSET
	}
	sub := &Mem{kind: MEM_OBJECT_BUFFER, flags: flags, parent: m, origin: origin, storage: m.slice(origin, size), usesSVM: m.usesSVM}
	sub.external = m.external
	if m.host != nil {
		sub.host = m.host[origin : origin+size]
	}
	return m.context.add(sub), nil
}

// CreatePipe is refused: no device has pipes.
func (c *Context) CreatePipe(uint64, uint32, uint32, []uint64) (*Mem, error) {
	return nil, INVALID_OPERATION
}

// PipeInfo is refused: no device has pipes.
func (m *Mem) PipeInfo(uint32) (any, error) { return nil, INVALID_MEM_OBJECT }

func (m *Mem) size() uint64 { return uint64(len(m.data)) }

// within reports whether size bytes from offset lie below limit.
func within(offset, size, limit uint64) bool { return offset <= limit && size <= limit-offset }

// Info is clGetMemObjectInfo.
func (m *Mem) Info(name uint32) (any, error) {
	switch name {
	case MEM_TYPE:
		return m.kind, nil
	case MEM_FLAGS:
		return m.flags, nil
	case MEM_SIZE:
		return m.size(), nil
	case MEM_HOST_PTR:
		return addressOf(m.host), nil
	case MEM_MAP_COUNT:
		m.mu.Lock()
		defer m.mu.Unlock()
		return uint32(len(m.mappings)), nil
	case MEM_REFERENCE_COUNT:
		return m.referenceCount(), nil
	case MEM_CONTEXT:
		return m.context, nil
	case MEM_ASSOCIATED_MEMOBJECT:
		return optional(m.parent), nil
	case MEM_OFFSET:
		return m.origin, nil
	case MEM_USES_SVM_POINTER:
		return m.usesSVM, nil
	case MEM_VA_API_MEDIA_SURFACE_INTEL:
		return m.videoInfo(name)
	case MEM_PROPERTIES:
		return m.propertyList, nil
	}
	return nil, INVALID_VALUE
}

// EnqueueMigrateMemObjects is clEnqueueMigrateMemObjects. Host and device share their
// memory, so it only takes its place in the queue.
func (q *Queue) EnqueueMigrateMemObjects(objects []*Mem, flags uint64, waits []*Event) (*Event, error) {
	switch {
	case len(objects) == 0 || flags&^migrationFlags != 0:
		return nil, INVALID_VALUE
	case slices.Contains(objects, nil):
		return nil, INVALID_MEM_OBJECT
	case slices.ContainsFunc(objects, func(m *Mem) bool { return m.context != q.context }):
		return nil, INVALID_CONTEXT
	}
	return q.enqueue(COMMAND_MIGRATE_MEM_OBJECTS, waits, false, nil)
}

const migrationFlags = MIGRATE_MEM_OBJECT_HOST | MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED
