package zebin

import "clhost/abi/bytestream"

// Section names and types that zebin and clhost add to ELF.
const (
	TextPrefix     = ".text."
	SPIRVSection   = ".spv"
	ProbeSection   = ".misc.clhostProbes"
	InfoSection    = ".ze_info"
	OptionsSection = ".misc.buildOptions"
	NoteSection    = ".note.intelgt.compat"
	// ClhostSection holds, as a bytestream: FormatVersion, the compiler's id,
	// the device, the file names, each kernel's line table as differences, and then, if it goes on, each one's narrow code.
	ClhostSection = ".debug_clhost"

	NoteOwner         = "IntelGT"
	NoteProductFamily = 1
	NoteCoreFamily    = 2
	noteInfoVersion   = 4
)

// SegmentSections names the section of each Segment.
var SegmentSections = [SegmentCount]string{".data.const", ".data.global", ".data.const.string"}

// segmentSymbols name the start of each segment, which relocations refer to.
var segmentSymbols = [SegmentCount]string{".const", ".global", ".strings"}

const (
	typeRelocatable = 1
	machineIntelGT  = 205

	sectionProgBits = 1
	sectionSymbols  = 2
	sectionStrings  = 3
	sectionRela     = 4
	sectionNote     = 7
	sectionSPIRV    = 0xff000009
	sectionInfo     = 0xff000011
	sectionMisc     = 0xff000014

	flagWrite   = 1
	flagAlloc   = 2
	flagExecute = 4

	localFunction = 0x02
	globalObject  = 0x11

	headerBytes        = 64
	sectionHeaderBytes = 64
	entryBytes         = 24 // of a symbol and of a relocation
	sectionAlignment   = 16
)

type section struct {
	name        uint32
	kind, flags uint32
	link, info  uint32
	entrySize   uint32
	data        []byte
}

// elfFile collects the sections of a 64-bit relocatable file, with one string table for all names.
type elfFile struct {
	sections []section
	strings  []byte
	symbols  bytestream.Writer
}

func (f *elfFile) intern(name string) uint32 {
	offset := len(f.strings)
	f.strings = append(append(f.strings, name...), 0)
	return uint32(offset)
}

func (f *elfFile) add(name string, s section) uint32 {
	s.name = f.intern(name)
	f.sections = append(f.sections, s)
	return uint32(len(f.sections) - 1)
}

func (f *elfFile) addSymbol(name string, info byte, section uint32, value, size uint64) uint32 {
	f.symbols.Fixed(4, uint64(f.intern(name)))
	f.symbols.Fixed(2, uint64(info))
	f.symbols.Fixed(2, uint64(section))
	f.symbols.Fixed(8, value)
	f.symbols.Fixed(8, size)
	return uint32(len(f.symbols)/entryBytes - 1)
}

// Write returns the program as a zebin.
func Write(p *Program) []byte {
	const stringTable, symbolTable = 1, 2
	f := elfFile{strings: []byte{0}, sections: make([]section, 1), symbols: make([]byte, entryBytes)}
	f.add(".strtab", section{kind: sectionStrings})
	f.add(".symtab", section{kind: sectionSymbols, link: stringTable, info: uint32(1 + len(p.Kernels)), entrySize: entryBytes})

	firstText := uint32(len(f.sections))
	for i := range p.Kernels {
		k := &p.Kernels[i]
		text := f.add(TextPrefix+k.Name, section{kind: sectionProgBits, flags: flagAlloc | flagExecute, data: k.Code})
		f.addSymbol(k.Name, localFunction, text, 0, uint64(len(k.Code)))
	}
	var dataSections, dataSymbols [SegmentCount]uint32
	for segment := range SegmentCount {
		s := section{kind: sectionProgBits, flags: flagAlloc, data: p.Data[segment].Bytes}
		if segment == GlobalSegment {
			s.flags |= flagWrite
		}
		if len(s.data) > 0 {
			dataSections[segment] = f.add(SegmentSections[segment], s)
			dataSymbols[segment] = f.addSymbol(segmentSymbols[segment], globalObject, dataSections[segment], 0, 0)
		}
	}
	for _, s := range p.Symbols {
		f.addSymbol(s.Name, globalObject, dataSections[s.Segment], s.Offset, s.Size)
	}

	relocate := func(name string, target uint32, relocations []Relocation) {
		if len(relocations) == 0 {
			return
		}
		var w bytestream.Writer
		for _, r := range relocations {
			w.Fixed(8, r.Offset)
			w.Fixed(4, uint64(r.Type))
			w.Fixed(4, uint64(dataSymbols[r.Target]))
			w.Fixed(8, uint64(r.Addend))
		}
		f.add(".rela"+name, section{kind: sectionRela, link: symbolTable, info: target, entrySize: entryBytes, data: w})
	}
	for i := range p.Kernels {
		relocate(TextPrefix+p.Kernels[i].Name, firstText+uint32(i), p.Kernels[i].Relocations)
	}
	for segment := range SegmentCount {
		relocate(SegmentSections[segment], dataSections[segment], p.Data[segment].Relocations)
	}

	if len(p.SPIRV) > 0 {
		f.add(SPIRVSection, section{kind: sectionSPIRV, data: p.SPIRV})
	}
	if len(p.Probes) > 0 {
		f.add(ProbeSection, section{kind: sectionMisc, data: p.Probes})
	}
	if p.Options != "" {
		f.add(OptionsSection, section{kind: sectionMisc, data: []byte(p.Options)})
	}
	f.add(InfoSection, section{kind: sectionInfo, data: writeInfo(p)})
	f.add(NoteSection, section{kind: sectionNote, data: writeNotes(p)})
	f.add(ClhostSection, section{kind: sectionProgBits, data: writeClhost(p)})
	f.sections[stringTable].data = f.strings
	f.sections[symbolTable].data = f.symbols
	return f.bytes(stringTable)
}

func (f *elfFile) bytes(stringTable uint64) []byte {
	end := headerBytes
	for i := range f.sections {
		end += (len(f.sections[i].data) + sectionAlignment - 1) &^ (sectionAlignment - 1)
	}
	w := make(bytestream.Writer, 0, end+len(f.sections)*sectionHeaderBytes)
	w = append(w, "\x7fELF\x02\x01\x01\x00\x01"...) // 64 bits, little-endian, version 1, ABI version 1
	w.Align(16)
	w.Fixed(2, typeRelocatable)
	w.Fixed(2, machineIntelGT)
	w.Fixed(4, 1) // version
	w.Fixed(8, 0) // entry point
	w.Fixed(8, 0) // program headers
	w.Fixed(8, uint64(end))
	w.Fixed(4, 0) // flags
	w.Fixed(2, headerBytes)
	w.Fixed(4, 0) // size and number of program headers
	w.Fixed(2, sectionHeaderBytes)
	w.Fixed(2, uint64(len(f.sections)))
	w.Fixed(2, stringTable)

	headers := make(bytestream.Writer, sectionHeaderBytes, len(f.sections)*sectionHeaderBytes)
	for _, s := range f.sections[1:] {
		headers.Fixed(4, uint64(s.name))
		headers.Fixed(4, uint64(s.kind))
		headers.Fixed(8, uint64(s.flags))
		headers.Fixed(8, 0) // address
		headers.Fixed(8, uint64(len(w)))
		headers.Fixed(8, uint64(len(s.data)))
		headers.Fixed(4, uint64(s.link))
		headers.Fixed(4, uint64(s.info))
		headers.Fixed(8, 4) // alignment
		headers.Fixed(8, uint64(s.entrySize))
		w = append(w, s.data...)
		w.Align(sectionAlignment)
	}
	return append(w, headers...)
}

func writeNotes(p *Program) []byte {
	var w bytestream.Writer
	header := func(kind uint64, size int) {
		w.Fixed(4, uint64(len(NoteOwner)+1))
		w.Fixed(4, uint64(size))
		w.Fixed(4, kind)
		w = append(w, NoteOwner+"\x00"...)
	}
	header(NoteProductFamily, 4)
	w.Fixed(4, uint64(p.ProductFamily))
	header(NoteCoreFamily, 4)
	w.Fixed(4, uint64(p.CoreFamily))
	header(noteInfoVersion, len(infoVersion)+1)
	w = append(w, infoVersion+"\x00"...)
	w.Align(4)
	return w
}

func writeClhost(p *Program) []byte {
	var w bytestream.Writer
	w.Uint(FormatVersion)
	w.String(CompilerID)
	w.String(p.Device)
	w.Uint(uint64(len(p.Files)))
	for _, name := range p.Files {
		w.String(name)
	}
	for i := range p.Kernels {
		writeLines(&w, p.Kernels[i].Lines)
	}
	for i := range p.Kernels {
		writeNarrow(&w, p.Kernels[i].Narrow)
	}
	return w
}

func writeLines(w *bytestream.Writer, lines []Line) {
	w.Uint(uint64(len(lines)))
	var offset uint32
	for _, line := range lines {
		w.Uint(uint64(line.Offset - offset))
		w.Uint(uint64(line.File))
		w.Uint(uint64(line.Line))
		offset = line.Offset
	}
}
