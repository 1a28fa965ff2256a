// Package zebin describes and writes program binaries in Intel's zebin format:
// an ELF file with one .text section per kernel and their metadata as YAML in
// .ze_info. The types mirror that metadata, and their tags and string values
// are its words. Package load reads binaries.
package zebin

// FormatVersion numbers clhost's own additions to zebin: its note, line tables and narrow code.
const FormatVersion = 1

// CompilerID identifies the compiler that Write names as a binary's producer.
// The post-link pass replaces this text in compiler.wasm by the module's hash.
var CompilerID = "native-build-of-clhost-compiler."

// Program is a whole binary.
type Program struct {
	// ProductFamily and CoreFamily are Intel's PRODUCT_FAMILY and GFXCORE_FAMILY
	// numbers. 0 matches any device, but one of them must be set.
	ProductFamily, CoreFamily uint32
	// Device is clhost's name for the target; empty in another compiler's binary.
	Device string
	// Compiler is the producer's CompilerID; empty in another compiler's binary. Write ignores it.
	Compiler string
	// Options are the build options, with which SPIRV can be rebuilt.
	Options string
	SPIRV   []byte
	// Probes is the probe.Table of checked code, encoded.
	Probes  []byte
	Kernels []Kernel
	// Data holds the program's data, indexed by Segment.
	Data [SegmentCount]Data
	// Symbols name variables for people; relocations do not depend on them.
	Symbols []Symbol
	// Files are the source names that line tables index.
	Files []string
	// Texts, if not nil, has the lines of each of Files. Write ignores it: the host takes it from SPIRV.
	Texts [][]string
}

// Segment names one of a program's data sections.
type Segment uint8

// The GPU reads ConstSegment and GlobalSegment. StringSegment holds printf's
// NUL-terminated strings, whose addresses only the host follows.
const (
	ConstSegment Segment = iota
	GlobalSegment
	StringSegment
	SegmentCount
)

// Data is the initial content of a segment.
type Data struct {
	Bytes       []byte
	Relocations []Relocation
}

// Symbol is a program-scope variable.
type Symbol struct {
	Name         string
	Segment      Segment
	Offset, Size uint64
}

// RelocationType says which part of an address a relocation stores.
type RelocationType uint32

// The relocation types, numbered as in the file.
const (
	Address64 RelocationType = iota + 1
	AddressLow32
	AddressHigh32
)

// Size is the number of bytes that a relocation of this type overwrites.
func (t RelocationType) Size() uint64 {
	if t == Address64 {
		return 8
	}
	return 4
}

// Relocation stores the address of Target plus Addend at Offset. Write expects
// zeros there. In code, Offset is that of the immediate, not of its instruction.
type Relocation struct {
	Offset uint64
	Type   RelocationType
	Target Segment
	Addend int64
}

// Relocate patches code or data in place, given each segment's address.
func Relocate(section []byte, relocations []Relocation, addresses [SegmentCount]uint64) {
	for _, r := range relocations {
		address := addresses[r.Target] + uint64(r.Addend)
		if r.Type == AddressHigh32 {
			address >>= 32
		}
		for i := range r.Type.Size() {
			section[r.Offset+i] = byte(address >> (8 * i))
		}
	}
}
