package sandbox

import (
	"embed"
	"errors"
	"io"
	"sync"

	"clhost/abi/bytestream"
	"clhost/host/sandbox/wasm"
)

//go:embed module
var embedded embed.FS

// module is a guest as the post-link pass leaves it. It is read piecemeal,
// since a build needs only its data and not its megabytes of code.
type module struct {
	file     io.ReaderAt
	size     int64
	id       string
	sections []wasm.Section
}

var embeddedModule = sync.OnceValues(func() (*module, error) {
	file, err := embedded.Open("module/compiler.wasm")
	if err != nil {
		return nil, errors.New("this program was built without compiler.wasm; build it with make")
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return openModule(file.(io.ReaderAt), info.Size())
})

func openModule(file io.ReaderAt, size int64) (*module, error) {
	sections, err := wasm.Sections(file, size)
	if err != nil {
		return nil, err
	}
	last, err := sections[len(sections)-1].Read(file)
	if r := (bytestream.Reader{Rest: last}); err == nil && r.Text() == wasm.IDSection {
		return &module{file: file, size: size, id: string(r.Rest), sections: sections}, nil
	}
	return nil, errors.New("the module has not been through the post-link pass")
}

func (m *module) bytes() ([]byte, error) { return wasm.Extent{Size: m.size}.Read(m.file) }

// CompilerID identifies the embedded compiler, as the binaries that it writes do. It is empty if there is none.
func CompilerID() string {
	m, err := embeddedModule()
	if err != nil {
		return ""
	}
	return m.id
}

// Module returns the embedded compiler.wasm.
func Module() ([]byte, error) {
	m, err := embeddedModule()
	if err != nil {
		return nil, err
	}
	return m.bytes()
}
