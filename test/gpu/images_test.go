package gpu

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin"
	"clhost/gpu/batch"
	"clhost/gpu/command"
	"clhost/gpu/sim"
	"clhost/gpu/surface"
)

func (r *rig) image(shape batch.Shape, format *surface.Format, size [3]uint64) *batch.Image {
	im := &batch.Image{Shape: shape, Format: format, Width: size[0], Height: size[1], Depth: size[2]}
	im.Buffer = r.buffer(im.Layout(r.Gen))
	return im
}

// pixels yields where the CPU finds each pixel, along x first.
func pixels(im *batch.Image) (all [][]byte) {
	size := uint64(im.Format.Size())
	for i := range im.Width * im.Height * im.Depth {
		x, y, z := i%im.Width, i/im.Width%im.Height, i/im.Width/im.Height
		all = append(all, im.Buffer.Bytes()[z*im.SlicePitch+y*im.RowPitch+x*size:][:size])
	}
	return all
}

func TestTheCPUAndTheGPUAgreeOnLayouts(t *testing.T) {
	onEach(t, generations, sim.Options{}, func(t *testing.T, r *rig) {
		for _, c := range []struct {
			shape       batch.Shape
			name, where string
			size        [3]uint64
		}{
			{batch.Image1D, "1d", "x", [3]uint64{70, 1, 1}},
			{batch.Image1DBuffer, "1d_buffer", "x", [3]uint64{200, 1, 1}},
			{batch.Image1DArray, "1d_array", "(int2)(x, z)", [3]uint64{70, 1, 3}},
			{batch.Image2D, "2d", "(int2)(x, y)", [3]uint64{19, 5, 1}},
			{batch.Image2DArray, "2d_array", "(int4)(x, y, z, 0)", [3]uint64{19, 5, 3}},
			{batch.Image3D, "3d", "(int4)(x, y, z, 0)", [3]uint64{19, 5, 3}},
		} {
			k := r.kernel(fmt.Sprintf(`kernel void add(read_only image%[1]s_t from, write_only image%[1]s_t to) {
				int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
				write_imageui(to, %[2]s, read_imageui(from, %[2]s) + (uint4)(x, y, z, 0));
			}`, c.name, c.where))
			format := surface.Lookup(surface.RGBA, surface.Uint8)
			from, to := r.image(c.shape, format, c.size), r.image(c.shape, format, c.size)
			for i, pixel := range pixels(from) {
				pixel[3] = byte(i)
			}
			space := batch.NDRange{Dimensions: 3, Global: c.size, Local: [3]uint64{16, 1, 1}}
			r.run(&batch.Launch{Kernel: k, Args: []batch.Arg{{Image: from}, {Image: to}}, Range: space})
			for i, pixel := range pixels(to) {
				width, height := int(c.size[0]), int(c.size[1])
				require.Equal(t, []byte{byte(i % width), byte(i / width % height), byte(i / width / height), byte(i)}, pixel, c.name)
			}
		}
	})
}

func TestAddressingAndFiltering(t *testing.T) {
	onEach(t, generations, sim.Options{}, func(t *testing.T, r *rig) {
		k := r.kernel(`kernel void sample(read_only image1d_t from, sampler_t s, global float2 *out) {
			float at[] = {-0.375f, 0.0625f, 0.5f, 1.125f};
			out[get_global_id(0)] = read_imagef(from, s, at[get_global_id(0)]).xw;
		}`)
		from, out := r.image(batch.Image1D, surface.Lookup(surface.R, surface.Float), [3]uint64{4, 1, 1}), r.buffer(32)
		for i, pixel := range pixels(from) {
			from.Format.Encode(pixel, surface.Color{math.Float32bits(float32(10 * (i + 1)))})
		}
		for mode, want := range map[zebin.SamplerAddressing][2][4]float32{
			zebin.AddressClampBorder: {{0, 10, 30, 0}, {0, 7.5, 25, 0}},
			zebin.AddressClampEdge:   {{10, 10, 30, 40}, {10, 10, 25, 40}},
			zebin.AddressRepeat:      {{30, 10, 30, 10}, {30, 17.5, 25, 10}},
			zebin.AddressMirror:      {{20, 10, 30, 40}, {20, 10, 25, 40}},
		} {
			for filter, reds := range want {
				s := batch.Sampler{Addressing: mode, Linear: filter == 1, Normalized: true}
				r.run(&batch.Launch{Kernel: k, Args: []batch.Arg{{Image: from}, {Sampler: s}, {Buffer: out}}, Range: line(4, 4)})
				for i, got := 0, words(out); i < len(reds); i++ {
					assert.InDelta(t, reds[i], math.Float32frombits(got[2*i]), 0.05, "%+v %d", s, i)
					assert.EqualValues(t, 1, math.Float32frombits(got[2*i+1]), "alpha, even of the border")
				}
			}
		}
	})
}

func TestFastReadsAreOffAroundReadWriteImages(t *testing.T) {
	var order []string
	r := open(t, "skl", sim.Options{Trace: func(p command.Packet) {
		if p.Layout == command.Walker || p.Layout == command.LoadRegisterReg && p.Get(command.CopyTo) == command.RegisterL3Queue4 {
			order = append(order, p.Name)
		}
	}})
	im := r.image(batch.Image1D, surface.Lookup(surface.R, surface.Uint32), [3]uint64{1, 1, 1})
	k := r.kernel(`kernel void bump(read_write image1d_t im) { write_imageui(im, 0, read_imageui(im, 0) + 5); }`)
	r.run(&batch.Launch{Kernel: k, Args: []batch.Arg{{Image: im}}, Range: line(1, 1)})
	assert.EqualValues(t, 5, words(im.Buffer)[0])
	assert.Equal(t, []string{"MI_LOAD_REGISTER_REG", "GPGPU_WALKER", "MI_LOAD_REGISTER_REG"}, order)
}

func BenchmarkSampler(b *testing.B) {
	const side = 256
	for name, channel := range map[string]surface.Type{"float": surface.Float, "unorm8": surface.Unorm8} {
		for _, linear := range []bool{false, true} {
			b.Run(fmt.Sprint(name, "/linear=", linear), func(b *testing.B) {
				r := openWith(b, "cfl", sim.Options{})
				k := r.kernel(`kernel void shift(read_only image2d_t from, sampler_t s, write_only image2d_t to) {
					int2 at = (int2)(get_global_id(0), get_global_id(1));
					write_imagef(to, at, read_imagef(from, s, convert_float2(at) + 0.3f));
				}`)
				format, size := surface.Lookup(surface.RGBA, channel), [3]uint64{side, side, 1}
				l := &batch.Launch{Kernel: k, Range: batch.NDRange{Dimensions: 2, Global: size, Local: [3]uint64{16, 16}}, Args: []batch.Arg{
					{Image: r.image(batch.Image2D, format, size)},
					{Sampler: batch.Sampler{Addressing: zebin.AddressClampEdge, Linear: linear}},
					{Image: r.image(batch.Image2D, format, size)},
				}}
				for b.Loop() {
					r.run(l)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*side*side), "ns/pixel")
			})
		}
	}
}
