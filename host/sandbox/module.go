package sandbox

import (
	"compress/flate"
	"embed"
	"errors"
	"io"
	"sync"

	"clhost/abi/bytestream"
	"clhost/host/sandbox/wasm"
)

//go:embed module
var embeddedFiles embed.FS

// Guest is a module as the post-link pass packs it: with its code and data
// deflated, since after the first build both come from the engine's cache.
type Guest struct {
	// Packed is read piecemeal.
	Packed *io.SectionReader
	// ID identifies the compiler, as the binaries that it writes do.
	ID       string
	sections []wasm.Section
}

// embedded is not a sync.OnceValues, which would keep the module in programs that never ask for it.
var embedded struct {
	once  sync.Once
	guest *Guest
	err   error
}

// Embedded returns the compiler that this program was built with.
func Embedded() (*Guest, error) {
	embedded.once.Do(func() {
		file, err := embeddedFiles.Open("module/compiler.packed")
		if err != nil {
			embedded.err = errors.New("this program was built without its compiler; build it with make")
			return
		}
		embedded.guest, embedded.err = OpenGuest(file.(PackedFile))
	})
	return embedded.guest, embedded.err
}

// PackedFile holds a packed module.
type PackedFile interface {
	io.ReaderAt
	io.Seeker
}

// OpenGuest reads the layout of a packed module, which must be trusted.
func OpenGuest(file PackedFile) (*Guest, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	sections, err := wasm.Sections(file, size)
	if err == nil && len(sections) > 0 {
		last, err := sections[len(sections)-1].Read(file)
		if r := (bytestream.Reader{Rest: last}); err == nil && r.Text() == wasm.IDSection {
			return &Guest{Packed: io.NewSectionReader(file, 0, size), ID: string(r.Rest), sections: sections}, nil
		}
	}
	return nil, errors.New("the module has not been through the post-link pass")
}

func (g *Guest) read(section wasm.Section) ([]byte, error) {
	if section.ID.Deflated() {
		return io.ReadAll(flate.NewReader(io.NewSectionReader(g.Packed, section.Offset, section.Size)))
	}
	return section.Read(g.Packed)
}

// Wasm unpacks the module, giving the bytes of compiler.wasm.
func (g *Guest) Wasm() ([]byte, error) {
	module := []byte(wasm.Header)
	for _, section := range g.sections {
		content, err := g.read(section)
		if err != nil {
			return nil, err
		}
		module = wasm.AppendSection(module, section.ID, content)
	}
	return module, nil
}

// CompilerID is the ID of the embedded compiler, or empty if there is none.
func CompilerID() string {
	if guest, err := Embedded(); err == nil {
		return guest.ID
	}
	return ""
}
