package cl

// Where an image's pixels lie: in memory of its own, in another object's, or in a dma-buf.

import (
	"fmt"

	"clhost/gpu/batch"
	"clhost/gpu/surface"
)

// settle completes an image whose storage, tiling and pitches are known.
func (c *Context) settle(m *Mem) error {
	i := m.image
	i.surface.Buffer, i.surface.Offset = m.allocation.Buffer, m.offset
	i.device = pitches{i.surface.RowPitch, i.surface.SlicePitch}
	layout, err := c.device.gpu.Layout(i.surface.Tiling, int(i.device.row))
	if err != nil {
		return fmt.Errorf("%w: %w", IMAGE_FORMAT_NOT_SUPPORTED, err)
	}
	if layout.Tiling != surface.Linear {
		i.tiles = &tiles{layout, m.data}
	}
	return nil
}

// pixels finds a region of an image in its storage.
func (m *Mem) pixels(origin, region Vec3) (box, error) {
	b, err := m.image.cut(m.data, m.image.device, origin, region)
	b.tiles = m.image.tiles
	return b, err
}

// mapped returns the memory in which the application sees an image, or nil if that is the storage itself.
func (m *Mem) mapped() ([]byte, pitches) {
	i := m.image
	if m.host != nil {
		return m.host, i.host
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i.tiles != nil && i.rows == nil {
		i.rows = make([]byte, m.size())
	}
	return i.rows, i.device
}

func (c *Context) provideImage(m *Mem, host []byte) error {
	i := m.image
	size := i.surface.Layout(c.device.gpu.Gen)
	if i.extent.volume()*i.pixelSize > c.device.gpu.MaxAlloc {
		return INVALID_IMAGE_SIZE
	}
	if host != nil && i.bytes(i.host) > uint64(len(host)) {
		return INVALID_HOST_PTR
	}
	if m.flags&MEM_USE_HOST_PTR != 0 {
		m.host = host[:i.bytes(i.host)]
	}
	if i.host == (pitches{i.surface.RowPitch, i.surface.SlicePitch}) && !i.planar() && c.useInPlace(m, size) {
		return c.settle(m)
	}
	if err := c.allocate(&m.storage, c.tile(m, size), nil); err != nil {
		return err
	}
	err := c.settle(m)
	if err == nil && host != nil {
		m.load(host)
	}
	return err
}

// tile gives an image the tiles that the sampler reads fastest, unless they would be mostly
// padding. It takes and returns the bytes that the image needs.
func (c *Context) tile(m *Mem, linearSize uint64) uint64 {
	const harmlessPadding = 64 << 10
	gpu, tiled := c.device.gpu, m.image.surface
	if tiled.Shape < batch.Image2D || m.flags&memForceLinearStorage != 0 {
		return linearSize
	}
	tiled.Tiling = surface.TileY
	size := tiled.Layout(gpu.Gen)
	_, err := gpu.Layout(tiled.Tiling, int(tiled.RowPitch))
	if err != nil || size > min(2*linearSize+harmlessPadding, gpu.MaxAlloc) {
		return linearSize
	}
	m.image.surface = tiled
	return size
}

// load copies the application's memory, whose size has been checked, to a new image.
func (m *Mem) load(host []byte) {
	i := m.image
	from, _ := i.cut(host, i.host, Vec3{}, i.extent)
	to, _ := m.pixels(Vec3{}, i.extent)
	to.copyFrom(from)
	if i.planar() {
		chroma := Vec3{i.extent[0], i.extent[1] / 2, 1}
		from, _ = i.cut(host, i.host, Vec3{0, i.extent[1]}, chroma)
		to, _ = m.pixels(Vec3{0, i.surface.ChromaRow()}, chroma)
		to.copyFrom(from)
	}
}

// shareStorage makes m a view of a buffer, of a 2D image in another channel order, or of a plane.
func (c *Context) shareStorage(m, parent *Mem, plane uint64) error {
	i, offset, size, host := m.image, uint64(0), m.image.bytes(m.image.host), parent.host
	i.surface.RowPitch, i.surface.SlicePitch = i.host.row, i.host.slice
	switch other := parent.image; {
	case parent.context != c:
		return INVALID_CONTEXT
	case i.kind != MEM_OBJECT_IMAGE2D && i.kind != MEM_OBJECT_IMAGE1D_BUFFER:
		return INVALID_IMAGE_DESCRIPTOR
	case i.planar():
		return IMAGE_FORMAT_NOT_SUPPORTED
	case other != nil:
		if err := i.checkViewOf(other, plane); err != nil {
			return err
		}
		i.surface.Tiling, i.surface.RowPitch, i.surface.SlicePitch = other.surface.Tiling, other.device.row, other.device.slice
		i.host = other.host
		if other.planar() && plane == 1 {
			offset = other.surface.ChromaRow() * other.device.row
			host = host[min(other.extent[1]*other.host.row, uint64(len(host))):]
		}
		size = parent.size() - offset
	case i.kind == MEM_OBJECT_IMAGE2D && (i.host.row%(batch.ImagePitchAlignment*i.pixelSize) != 0 || i.host.row > batch.MaxRowPitch):
		return INVALID_IMAGE_FORMAT_DESCRIPTOR
	case size > parent.size():
		return INVALID_IMAGE_SIZE
	}
	m.parent, m.storage, m.host, m.usesSVM = parent, parent.slice(offset, size), host, parent.usesSVM
	m.external = parent.external
	return c.settle(m)
}

func (i *image) checkViewOf(other *image, plane uint64) error {
	switch {
	case other.kind != MEM_OBJECT_IMAGE2D || i.kind != other.kind || !other.planar() && i.extent != other.extent:
		return INVALID_IMAGE_DESCRIPTOR
	case other.planar() && !isPlaneFormat(i.format, plane), !other.planar() && !formatOf(i.format).reinterprets(formatOf(other.format)):
		return INVALID_IMAGE_FORMAT_DESCRIPTOR
	}
	return nil
}

// placeImage lays an image, whose tiling is set, over imported memory from an offset on.
// It reports whether the hardware can use that layout, and the memory holds it.
func (c *Context) placeImage(m *Mem, offset, rowPitch uint64) bool {
	i, s := m.image, &m.image.surface
	unit := max(i.pixelSize, uint64(s.Tiling.Width()))
	if i.format.Order.IsPacked() {
		unit = max(unit, surface.PairBytes)
	}
	alignment := unit
	if s.Tiling != surface.Linear {
		alignment = rowPitch * uint64(s.Tiling.Height()) // a whole row of tiles
	}
	if rowPitch < i.extent[0]*i.pixelSize || rowPitch > batch.MaxRowPitch || rowPitch%unit != 0 || offset%alignment != 0 {
		return false
	}
	size, ok := s.LayoutAround(c.device.gpu.Gen, rowPitch)
	if !ok || !within(offset, size, m.size()) {
		return false
	}
	m.storage, i.host = m.slice(offset, size), pitches{s.RowPitch, s.SlicePitch}
	return c.settle(m) == nil
}
