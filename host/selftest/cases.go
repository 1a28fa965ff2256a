package selftest

import (
	_ "embed"
	"fmt"

	"clhost/gpu/surface"
	"clhost/test/randomkernel"
)

var (
	//go:embed probes.cl
	probes string
	//go:embed images.cl
	images string
)

// A suite is a program, and the launches of its kernels.
type suite struct {
	name, source, options string
	// formats returns the formats to launch an image kernel with. It is nil
	// where kernels take package randomkernel's arguments.
	formats func(kernel string) []*surface.Format
}

func suites(random int) []suite {
	var all []suite
	for _, simd := range []string{"8", "16"} {
		options := "-cl-std=CL3.0 -clhost-simd=" + simd
		all = append(all, suite{"SIMD" + simd, probes, options, nil}, suite{"SIMD" + simd, images, options, formatsFor})
	}
	for seed := range random {
		all = append(all, suite{name: fmt.Sprint("seed ", seed), source: randomkernel.Generate(uint64(seed)).String(), options: "-w"})
	}
	return all
}

func formatsFor(kernel string) (formats []*surface.Format) {
	for i := range surface.Formats {
		f, kind := &surface.Formats[i], "float"
		if f.Type.IsInteger() {
			kind = "integer"
		}
		if kernel == "read_"+kind || kernel == "write_"+kind && f.Writable {
			formats = append(formats, f)
		}
	}
	return formats
}
