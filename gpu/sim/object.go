package sim

import (
	"syscall"
	"unsafe"

	"clhost/gpu/i915/uapi"
)

// An object is a GEM buffer object.
type object struct {
	data     []byte
	imported bool // data is the application's own memory
	snooped  bool // coherent on a chip with no shared cache
	tiling   uint32
	// references counts the handle, mappings and unfinished jobs.
	references, mappings int
	address              uint64 // where we last placed it, or 0
	lastUse              *job   // nil once that is done
}

func (g *GPU) addObject(o *object) uint32 {
	handle := g.newID()
	o.references = 1
	g.objects[handle] = o
	return handle
}

func (g *GPU) release(o *object) {
	if o.references--; o.references > 0 {
		return
	}
	g.unplace(o)
	if !o.imported {
		freePages(o.data)
	}
	o.data = nil
}

func (g *GPU) create(c *uapi.GemCreate) error {
	if c.Size == 0 || c.Size > g.addressSpaceSize() {
		return choose(c.Size == 0, syscall.EINVAL, syscall.E2BIG)
	}
	c.Size = alignUp(c.Size, uapi.PageSize)
	data, err := allocatePages(int(c.Size), g.options.SharedMemory)
	if err == nil {
		c.Handle = g.addObject(&object{data: data})
	}
	return err
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// userptr takes whole pages, which may reach past the Go value that they start with.
//
//go:nocheckptr
func (g *GPU) userptr(u *uapi.GemUserptr) error {
	if u.UserPtr == nil {
		return syscall.EFAULT
	}
	if u.UserSize == 0 || (uint64(uintptr(unsafe.Pointer(u.UserPtr)))|u.UserSize)%uapi.PageSize != 0 {
		return syscall.EINVAL
	}
	u.Handle = g.addObject(&object{data: unsafe.Slice(u.UserPtr, u.UserSize), imported: true, snooped: true})
	return nil
}

// with calls f on the object that a handle names.
func (g *GPU) with(handle uint32, f func(*object)) error {
	o := g.objects[handle]
	if o == nil {
		return syscall.ENOENT
	}
	f(o)
	return nil
}

func (g *GPU) closeObject(c *uapi.GemClose) error {
	defer delete(g.objects, c.Handle)
	return g.with(c.Handle, g.release)
}

func (g *GPU) setCaching(c *uapi.GemCaching) error {
	return g.with(c.Handle, func(o *object) { o.snooped = c.Caching == uapi.CachingCached })
}

// setTiling only remembers the mode: the GPU takes tiling from surface state.
func (g *GPU) setTiling(t *uapi.GemSetTiling) error {
	return g.with(t.Handle, func(o *object) { o.tiling, t.SwizzleMode = t.TilingMode, 0 })
}

func (g *GPU) getTiling(t *uapi.GemGetTiling) error {
	return g.with(t.Handle, func(o *object) { t.TilingMode, t.SwizzleMode, t.PhysSwizzleMode = o.tiling, 0, 0 })
}

func (g *GPU) madvise(m *uapi.GemMadvise) error {
	return g.with(m.Handle, func(*object) { m.Retained = 1 })
}

func (g *GPU) mmapDirect(m *uapi.GemMmap) error {
	mapping, err := g.mapObject(m.Handle, m.Offset, m.Size)
	m.AddrPtr = unsafe.SliceData(mapping)
	return err
}

// mmapOffset offers an object at an offset that spells its handle.
func (g *GPU) mmapOffset(m *uapi.GemMmapOffset) error {
	return g.with(m.Handle, func(*object) { m.Offset = uint64(m.Handle) << 32 })
}

// Mmap maps the object that the mmap-offset ioctl offered.
func (g *GPU) Mmap(offset uint64, size int) ([]byte, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mapObject(uint32(offset>>32), uint64(uint32(offset)), uint64(size))
}

func (g *GPU) mapObject(handle uint32, offset, size uint64) ([]byte, error) {
	o := g.objects[handle]
	if o == nil || o.imported || size == 0 || offset != 0 || size > uint64(len(o.data)) {
		return nil, syscall.EINVAL
	}
	o.references++
	o.mappings++
	g.mappings[&o.data[0]] = o
	return o.data[:size:size], nil
}

// Munmap releases a mapping.
func (g *GPU) Munmap(mapping []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	o := g.mappings[unsafe.SliceData(mapping)]
	if o == nil {
		return syscall.EINVAL
	}
	if o.mappings--; o.mappings == 0 {
		delete(g.mappings, &o.data[0])
	}
	g.release(o)
	return nil
}
