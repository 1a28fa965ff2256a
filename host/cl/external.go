package cl

// Memory that another driver owns. It comes as a dma-buf, from the application
// (cl_khr_external_memory) or from VA-API (video.go), and is used where it is.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"

	"clhost/gpu/batch"
	"clhost/gpu/device"
	"clhost/gpu/i915"
)

// deviceExternalMemoryLinearTypes is CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR,
// which Debian 12's headers lack.
const deviceExternalMemoryLinearTypes = 0x2052

var externalHandleTypes = []uint32{EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR}

// external is what an imported object shares with those that are made from it.
type external struct {
	video    *videoPlane // nil unless it is from VA-API
	acquired atomic.Bool // kept for video alone
}

// dmaBufOf reads a memory object's properties, and returns the descriptor in them or -1.
func (c *Context) dmaBufOf(list []uint64) (fd int, err error) {
	fd, listsDevices := -1, false
	for ; len(list) > 1 && list[0] != 0; list = list[2:] {
		switch name, value := list[0], list[1]; {
		case name == EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR && fd < 0 && int32(value) >= 0:
			fd = int(int32(value))
		case name == DEVICE_HANDLE_LIST_KHR && !listsDevices && value != DEVICE_HANDLE_LIST_END_KHR:
			listsDevices = true
			for own := c.device.Handle().Value.Load(); len(list) > 2 && list[1] != DEVICE_HANDLE_LIST_END_KHR; list = list[1:] {
				if own == 0 || uint64(own) != list[1] {
					return 0, INVALID_DEVICE
				}
			}
		default:
			return 0, INVALID_PROPERTY
		}
	}
	if listsDevices && fd < 0 {
		return 0, INVALID_PROPERTY
	}
	return fd, nil
}

// importMemory makes a dma-buf the storage of m, and lets fit narrow that. Invalid is the error for a bad descriptor.
func (c *Context) importMemory(m *Mem, fd int, invalid Error, fit func() error) error {
	buffer, err := c.device.gpu.ImportDMABuf(fd)
	if errors.Is(err, i915.ErrNoMemory) {
		invalid = MEM_OBJECT_ALLOCATION_FAILURE
	}
	if err != nil {
		return fmt.Errorf("%w: %w", invalid, err)
	}
	if m.storage, err = c.device.newStorage(&allocation{Buffer: buffer}, buffer.Size(), func() error { return nil }); err != nil {
		discard(buffer)
		return err
	}
	if err = fit(); err != nil {
		m.allocation.drop()
	}
	return err
}

// takeOver imports the application's dma-buf. On success the descriptor is ours, and has served.
func (c *Context) takeOver(m *Mem, fd int, fit func() error) error {
	if m.flags&hostPointerFlags != 0 {
		return INVALID_VALUE
	}
	m.external = &external{}
	if err := c.importMemory(m, fd, INVALID_PROPERTY, fit); err != nil {
		return err
	}
	_ = syscall.Close(fd) // it has just proved valid
	return nil
}

func (c *Context) importBuffer(m *Mem, fd int, size uint64) (*Mem, error) {
	err := c.takeOver(m, fd, func() error {
		if size > m.size() {
			return INVALID_BUFFER_SIZE
		}
		m.storage = m.slice(0, size)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.add(m), nil
}

// importImage takes the tiling that the kernel knows of. Without a row pitch, rows are as short as that allows.
func (c *Context) importImage(m *Mem, fd int, given pitches) error {
	return c.takeOver(m, fd, func() error {
		i := m.image
		i.surface.Tiling = m.allocation.Tiling()
		row := cmp.Or(given.row, roundUp(i.host.row, uint64(i.surface.Tiling.Width())))
		if !c.placeImage(m, 0, row) || i.layered() && given.slice != 0 && given.slice != i.device.slice {
			return INVALID_IMAGE_DESCRIPTOR
		}
		return nil
	})
}

// checkShared checks that the objects are all imported, from VA-API or not as wanted.
func (q *Queue) checkShared(objects []*Mem, video bool, otherContext Error) error {
	for _, m := range objects {
		switch {
		case m == nil || m.external == nil || (m.external.video != nil) != video:
			return INVALID_MEM_OBJECT
		case m.context != q.context:
			return otherContext
		}
	}
	return nil
}

// handOver enqueues a command that waits for all work that the kernel has on the objects, the
// video engine's too. The kernel would order our launches by itself, but not what the CPU does.
func (q *Queue) handOver(command uint32, objects []*Mem, waits []*Event, blocking bool) (*Event, error) {
	objects = slices.Clone(objects)
	uses := make([]*counted, len(objects))
	for i, m := range objects {
		uses[i] = &m.counted
	}
	wait := func() (err error) {
		for _, m := range objects {
			err = errors.Join(err, m.allocation.Wait())
		}
		return err
	}
	return q.enqueueEvent(&Event{command: command, attempt: wait}, waits, blocking, uses...)
}

func (q *Queue) handOverExternal(command uint32, objects []*Mem, waits []*Event) (*Event, error) {
	if err := q.checkShared(objects, false, INVALID_COMMAND_QUEUE); err != nil {
		return nil, err
	}
	return q.handOver(command, objects, waits, false)
}

// EnqueueAcquireExternalMemObjects is clEnqueueAcquireExternalMemObjectsKHR.
func (q *Queue) EnqueueAcquireExternalMemObjects(objects []*Mem, waits []*Event) (*Event, error) {
	return q.handOverExternal(COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, objects, waits)
}

// EnqueueReleaseExternalMemObjects is clEnqueueReleaseExternalMemObjectsKHR.
func (q *Queue) EnqueueReleaseExternalMemObjects(objects []*Mem, waits []*Event) (*Event, error) {
	return q.handOverExternal(COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, objects, waits)
}

// sharing answers the queries of the extensions for shared memory and video.
func (d *Device) sharing(name uint32) any {
	switch name {
	case DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, deviceExternalMemoryLinearTypes:
		return externalHandleTypes
	case DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL:
		return uint64(batch.MaxImage2D)
	case DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL:
		return uint64(batch.MaxPlanarHeight)
	}
	return nil
}

// sharingExtensions need nothing of the compiler.
var sharingExtensions = []device.Capability{
	{Name: "cl_khr_external_memory", Version: makeVersion(1, 0) + 1, HostOnly: true},
	{Name: "cl_khr_external_memory_dma_buf", Version: makeVersion(1, 0), HostOnly: true},
	{Name: "cl_intel_va_api_media_sharing", Version: makeVersion(1, 0), HostOnly: true},
	{Name: "cl_intel_sharing_format_query", Version: makeVersion(1, 0), HostOnly: true},
	{Name: "cl_intel_packed_yuv", Version: makeVersion(1, 0), HostOnly: true},
	{Name: "cl_intel_planar_yuv", Version: makeVersion(1, 0), HostOnly: true},
}
