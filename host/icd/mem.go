package icd

// Adapters for buffers, images and shared virtual memory.

// #include "icd.h"
// static uintptr_t parent_of(const cl_image_desc *desc) { return (uintptr_t)desc->buffer; }
import "C"

import (
	"unsafe"

	"clhost/host/cl"
)

func clCreateSubBuffer(m *cl.Mem, flags uint64, kind uint32, info []byte) (*cl.Mem, error) {
	if kind != cl.BUFFER_CREATE_TYPE_REGION || info == nil {
		return nil, cl.INVALID_VALUE
	}
	region := (*C.cl_buffer_region)(unsafe.Pointer(&info[0]))
	return m.CreateSubBuffer(flags, uint64(region.origin), uint64(region.size))
}

func clSetMemObjectDestructorCallback(m *cl.Mem, f callback) error {
	return m.SetDestructorCallback(withObject[*cl.Mem](f))
}

func clCreateImage(c *cl.Context, flags uint64, format *cl.ImageFormat, desc unsafe.Pointer, host []byte) (*cl.Mem, error) {
	return clCreateImageWithProperties(c, nil, flags, format, desc, host)
}

func clCreateImageWithProperties(c *cl.Context, properties []uint64, flags uint64, format *cl.ImageFormat,
	desc unsafe.Pointer, host []byte) (*cl.Mem, error) {
	if desc == nil {
		return c.CreateImage(properties, flags, format, nil, host)
	}
	d := (*C.cl_image_desc)(desc)
	handle := uintptr(C.parent_of(d))
	parent := lookup[*cl.Mem](handle)
	if parent == nil && handle != 0 {
		return nil, cl.INVALID_IMAGE_DESCRIPTOR
	}
	return c.CreateImage(properties, flags, format, &cl.ImageDesc{
		Type: uint32(d.image_type), Width: uint64(d.image_width), Height: uint64(d.image_height),
		Depth: uint64(d.image_depth), ArraySize: uint64(d.image_array_size),
		RowPitch: uint64(d.image_row_pitch), SlicePitch: uint64(d.image_slice_pitch),
		MipLevels: uint32(d.num_mip_levels), Samples: uint32(d.num_samples), Parent: parent,
	}, host)
}

func clCreateImage2D(c *cl.Context, flags uint64, format *cl.ImageFormat, width, height, rowPitch uint64, host []byte) (*cl.Mem, error) {
	return c.CreatePlainImage(flags, format, cl.ImageDesc{Type: cl.MEM_OBJECT_IMAGE2D, Width: width, Height: height, RowPitch: rowPitch}, host)
}

func clCreateImage3D(c *cl.Context, flags uint64, format *cl.ImageFormat, width, height, depth, rowPitch, slicePitch uint64,
	host []byte) (*cl.Mem, error) {
	return c.CreatePlainImage(flags, format, cl.ImageDesc{
		Type: cl.MEM_OBJECT_IMAGE3D, Width: width, Height: height, Depth: depth, RowPitch: rowPitch, SlicePitch: slicePitch,
	}, host)
}

func clGetSupportedImageFormats(c *cl.Context, flags uint64, kind, capacity uint32, out *cl.ImageFormat, count *uint32) error {
	formats, err := c.SupportedImageFormats(flags, kind)
	if err != nil {
		return err
	}
	return list(formats, capacity, out, count)
}

func clEnqueueSVMFree(q *cl.Queue, n uint32, pointers *unsafe.Pointer, free callback, waits []*cl.Event) (*cl.Event, error) {
	if (n == 0) != (pointers == nil) {
		return nil, cl.INVALID_VALUE
	}
	return q.EnqueueSVMFree(array((*uint64)(unsafe.Pointer(pointers)), n), free.withPointers(q), waits)
}

func clEnqueueSVMMigrateMem(q *cl.Queue, n uint32, pointers *unsafe.Pointer, sizes *uint64, flags uint64,
	waits []*cl.Event) (*cl.Event, error) {
	return q.EnqueueSVMMigrateMem(array((*uint64)(unsafe.Pointer(pointers)), n), array(sizes, n), flags, waits)
}
