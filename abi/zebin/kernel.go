package zebin

import "slices"

// RegisterBytes is the size of a general register, the unit of both payloads.
const RegisterBytes = 32

// Kernel is one entry point. A thread starts with the dispatch header in r0,
// its per-thread payload from r1, and the cross-thread payload after that.
type Kernel struct {
	Name       string       `yaml:"name"`
	Attributes Attributes   `yaml:"user_attributes"`
	Env        ExecutionEnv `yaml:"execution_env"`
	// Payload lays out the cross-thread payload. Every explicit argument has at least one entry.
	Payload        []PayloadArg    `yaml:"payload_arguments"`
	PerThread      []PerThreadArg  `yaml:"per_thread_payload_arguments"`
	BindingTable   []Binding       `yaml:"binding_table_indices"`
	Memory         []MemoryBuffer  `yaml:"per_thread_memory_buffers"`
	InlineSamplers []InlineSampler `yaml:"inline_samplers"`

	// Args has one entry per explicit argument. A binary without argument
	// information loads with entries that are all zero.
	Args        []ArgInfo    `yaml:"-"`
	Code        []byte       `yaml:"-"`
	Relocations []Relocation `yaml:"-"`
	// Lines is sorted by Offset.
	Lines []Line `yaml:"-"`
	// Narrow is our own addition, and may be nil.
	Narrow *NarrowCode `yaml:"-"`
}

// Attributes are those that the source declares; zero means absent.
type Attributes struct {
	ReqdWorkGroupSize [3]uint32 `yaml:"reqd_work_group_size"`
	WorkGroupSizeHint [3]uint32 `yaml:"work_group_size_hint"`
	VecTypeHint       string    `yaml:"vec_type_hint"`
	ReqdSubGroupSize  uint32    `yaml:"intel_reqd_sub_group_size"`
}

// ExecutionEnv is what a dispatch must provide.
type ExecutionEnv struct {
	SIMD uint32 `yaml:"simd_size"`
	// Registers is the size of the register file, always 128 on these generations.
	Registers uint32 `yaml:"grf_count"`
	// Barriers is 1 if the kernel uses the work-group barrier.
	Barriers uint32 `yaml:"barrier_count"`
	// LocalBytes is the kernel's own local memory; local arguments follow it.
	LocalBytes                 uint32    `yaml:"slm_size"`
	RequiredWorkGroupSize      [3]uint32 `yaml:"required_work_group_size"`
	RequiredSubGroupSize       uint32    `yaml:"required_sub_group_size"`
	Has4GBBuffers              bool      `yaml:"has_4gb_buffers"`
	HasFenceForImageAccess     bool      `yaml:"has_fence_for_image_access"`
	HasGlobalAtomics           bool      `yaml:"has_global_atomics"`
	HasNoStatelessWrite        bool      `yaml:"has_no_stateless_write"`
	HasStackCalls              bool      `yaml:"has_stack_calls"`
	DisableMidThreadPreemption bool      `yaml:"disable_mid_thread_preemption"`
	IndependentForwardProgress bool      `yaml:"subgroup_independent_forward_progress"`
	// PrefersPatches is our own. The kernel works on images, and cannot tell which work-items share a thread.
	PrefersPatches bool `yaml:"clhost_prefers_patches"`
}

// ArgType says what the host stores in a part of a payload.
type ArgType string

// Values of the dispatch. The first five are one to three 32-bit words.
const (
	GlobalIDOffset    ArgType = "global_id_offset"
	LocalSize         ArgType = "local_size"
	EnqueuedLocalSize ArgType = "enqueued_local_size"
	GroupCount        ArgType = "group_count"
	GlobalSize        ArgType = "global_size"
	WorkDimensions    ArgType = "work_dimensions"
	// PrivateBase is the address of a buffer with PrivateBytes for each hardware thread.
	PrivateBase  ArgType = "private_base_stateless"
	PrintfBuffer ArgType = "printf_buffer"
)

// Values taken from the explicit argument at PayloadArg.Index.
const (
	// ByValue is Size bytes of the argument from SourceOffset.
	ByValue ArgType = "arg_byvalue"
	// ByPointer declares a buffer, local pointer, image or sampler; see AddressMode.
	ByPointer ArgType = "arg_bypointer"
	// BufferAddress is the address of a Stateful buffer.
	BufferAddress ArgType = "buffer_address"
	// BufferOffset is the distance from a Stateful buffer's surface to its first byte.
	BufferOffset         ArgType = "buffer_offset"
	ImageWidth           ArgType = "image_width"
	ImageHeight          ArgType = "image_height"
	ImageDepth           ArgType = "image_depth"
	ImageArraySize       ArgType = "image_array_size"
	ImageChannelDataType ArgType = "image_channel_data_type"
	ImageChannelOrder    ArgType = "image_channel_order"
	ImageNumSamples      ArgType = "image_num_samples"
	ImageNumMipLevels    ArgType = "image_num_mip_levels"
	// SamplerAddress and SamplerNormalized hold the sampler's modes in Intel's numbering.
	SamplerAddress    ArgType = "sampler_address"
	SamplerNormalized ArgType = "sampler_normalized"
	// SamplerSnap is all ones for a sampler with nearest filtering that clamps to the border.
	SamplerSnap ArgType = "sampler_snap_wa"
)

// LocalID is the per-thread payload: for each of one to three dimensions, a
// 16-bit id per lane, padded to whole registers.
const LocalID ArgType = "local_id"

// OfArgument reports whether the value comes from an explicit argument.
func (t ArgType) OfArgument() bool {
	switch t {
	case ByValue, ByPointer, BufferAddress, BufferOffset, ImageWidth, ImageHeight, ImageDepth,
		ImageArraySize, ImageChannelDataType, ImageChannelOrder, ImageNumSamples, ImageNumMipLevels,
		SamplerAddress, SamplerNormalized, SamplerSnap:
		return true
	}
	return false
}

// AddressMode says how code reaches a ByPointer argument.
type AddressMode string

const (
	// Stateless puts the buffer's address in the payload.
	Stateless AddressMode = "stateless"
	// Stateful uses the binding table, or the sampler table at SamplerIndex, and has Size 0.
	Stateful AddressMode = "stateful"
	// SharedLocal puts the argument's offset into local memory in the payload.
	SharedLocal AddressMode = "slm"
)

// AddressSpace is the kind of a ByPointer argument.
type AddressSpace string

// The address spaces.
const (
	Global   AddressSpace = "global"
	Constant AddressSpace = "constant"
	Local    AddressSpace = "local"
	Image    AddressSpace = "image"
	Sampler  AddressSpace = "sampler"
)

// Access is what a kernel does to a ByPointer argument.
type Access string

// The kinds of access.
const (
	ReadOnly  Access = "readonly"
	WriteOnly Access = "writeonly"
	ReadWrite Access = "readwrite"
)

// ImageType is the shape of an image argument.
type ImageType string

// The image types.
const (
	ImageBuffer       ImageType = "image_buffer"
	Image1D           ImageType = "image_1d"
	Image1DArray      ImageType = "image_1d_array"
	Image2D           ImageType = "image_2d"
	Image2DArray      ImageType = "image_2d_array"
	Image2DDepth      ImageType = "image_2d_depth"
	Image2DArrayDepth ImageType = "image_2d_array_depth"
	Image3D           ImageType = "image_3d"
	// Image2DMediaBlock is a 2D image that the kernel moves only as blocks of bytes.
	Image2DMediaBlock ImageType = "image_2d_media_block"
)

// PayloadArg is Size bytes at Offset of the cross-thread payload.
type PayloadArg struct {
	Type   ArgType `yaml:"arg_type"`
	Offset uint32  `yaml:"offset"`
	Size   uint32  `yaml:"size"`
	// Index is the explicit argument, when Type.OfArgument.
	Index        uint32 `yaml:"arg_index"`
	SourceOffset uint32 `yaml:"source_offset"`

	// The rest describes ByPointer entries.
	Mode           AddressMode  `yaml:"addrmode"`
	Space          AddressSpace `yaml:"addrspace"`
	Access         Access       `yaml:"access_type"`
	LocalAlignment uint32       `yaml:"slm_alignment"`
	SamplerIndex   uint32       `yaml:"sampler_index"`
	ImageType      ImageType    `yaml:"image_type"`
}

// PerThreadArg is a part of the per-thread payload.
type PerThreadArg struct {
	Type   ArgType `yaml:"arg_type"`
	Offset uint32  `yaml:"offset"`
	Size   uint32  `yaml:"size"`
}

// MemorySlot is the slot of the binding table that, before Gen8 and unless an argument has it,
// is a surface of all memory, whose offsets are addresses.
const MemorySlot = 0

// Binding puts the surface of the buffer or image argument Index at Slot of the binding table.
type Binding struct {
	Slot  uint32 `yaml:"bti_value"`
	Index uint32 `yaml:"arg_index"`
}

// MemoryBuffer is memory that each hardware thread needs. Make one with Scratch or Private.
type MemoryBuffer struct {
	Type  string `yaml:"type"`
	Usage string `yaml:"usage"`
	Size  uint32 `yaml:"size"`
	// PerLane makes Size count for each lane of the thread.
	PerLane bool `yaml:"is_simt_thread"`
}

// The values of MemoryBuffer.Type.
const (
	ScratchMemory = "scratch"
	PrivateMemory = "global"
)

// Scratch asks for scratch space, which the hardware hands to each thread in r0.5.
func Scratch(bytesPerThread uint32) MemoryBuffer {
	return MemoryBuffer{Type: ScratchMemory, Usage: "single_space", Size: bytesPerThread}
}

// Private asks for memory behind PrivateBase.
func Private(bytesPerLane uint32) MemoryBuffer {
	return MemoryBuffer{Type: PrivateMemory, Usage: "private_space", Size: bytesPerLane, PerLane: true}
}

// SamplerAddressing is an inline sampler's treatment of coordinates outside the image.
type SamplerAddressing string

// The addressing modes.
const (
	AddressNone        SamplerAddressing = "none"
	AddressRepeat      SamplerAddressing = "repeat"
	AddressClampEdge   SamplerAddressing = "clamp_edge"
	AddressClampBorder SamplerAddressing = "clamp_border"
	AddressMirror      SamplerAddressing = "mirror"
)

// SamplerFilter is an inline sampler's filter.
type SamplerFilter string

// The filters.
const (
	FilterNearest SamplerFilter = "nearest"
	FilterLinear  SamplerFilter = "linear"
)

// InlineSampler is a sampler constant of the source, at Index of the sampler table.
type InlineSampler struct {
	Index      uint32            `yaml:"sampler_index"`
	Addressing SamplerAddressing `yaml:"addrmode"`
	Filter     SamplerFilter     `yaml:"filtermode"`
	Normalized bool              `yaml:"normalized"`
}

// ArgInfo describes an explicit argument as the source declares it.
type ArgInfo struct {
	Name string `yaml:"name"`
	// AddressQualifier is __global, __constant, __local or __private.
	AddressQualifier string `yaml:"address_qualifier"`
	// AccessQualifier is __read_only, __write_only, __read_write or empty.
	AccessQualifier string `yaml:"access_qualifier"`
	TypeName        string `yaml:"type_name"`
	// TypeQualifiers are any of const, restrict, volatile and pipe, joined by spaces.
	TypeQualifiers string `yaml:"type_qualifiers"`
	// Size is the size of the argument's type.
	Size uint32 `yaml:"-"`
}

// Line attributes the code from Offset up to the next entry to a line of Program.Files[File].
type Line struct {
	Offset, File, Line uint32
}

// LineAt returns the entry that covers a code offset.
func (k *Kernel) LineAt(offset uint32) (Line, bool) {
	after, _ := slices.BinarySearchFunc(k.Lines, offset, func(l Line, offset uint32) int {
		if l.Offset <= offset {
			return -1
		}
		return 1
	})
	if after == 0 {
		return Line{}, false
	}
	return k.Lines[after-1], true
}

// CrossThreadBytes is the size of the cross-thread payload, in whole registers.
func (k *Kernel) CrossThreadBytes() uint32 {
	var end uint32
	for i := range k.Payload {
		end = max(end, k.Payload[i].Offset+k.Payload[i].Size)
	}
	return (end + RegisterBytes - 1) &^ (RegisterBytes - 1)
}

// LocalIDDimensions is the number of dimensions in the per-thread payload.
func (k *Kernel) LocalIDDimensions() uint32 {
	for _, arg := range k.PerThread {
		if arg.Type == LocalID {
			return arg.Size / LocalIDBytes(k.Env.SIMD)
		}
	}
	return 0
}

// ScratchBytes is the scratch space of one hardware thread, before any rounding.
func (k *Kernel) ScratchBytes() uint32 { return k.memoryBytes(ScratchMemory) }

// PrivateBytes is the memory of one hardware thread behind PrivateBase.
func (k *Kernel) PrivateBytes() uint32 { return k.memoryBytes(PrivateMemory) }

func (k *Kernel) memoryBytes(kind string) uint32 {
	for _, buffer := range k.Memory {
		switch {
		case buffer.Type != kind:
		case buffer.PerLane:
			return buffer.Size * k.Env.SIMD
		default:
			return buffer.Size
		}
	}
	return 0
}
