package test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin/load"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

var witnessSources = []string{"../examples/saxpy.cl", "../examples/matmul.cl", "../examples/mandelbrot.cl", "testdata/workloads.cl"}

func TestKhronosAcceptsOurSPIRV(t *testing.T) {
	for _, source := range witnessSources {
		module := filepath.Join(t.TempDir(), "module.spv")
		run(t, clhost, "compile", source, "--emit", "spirv", "-o", module)
		assert.Empty(t, run(t, "spirv-val", module))
		assert.NotEmpty(t, run(t, clhost, "compile", module, "-o", "-"))
	}
}

func TestIntelAcceptsOurBinaries(t *testing.T) {
	// What two assemblers may choose differently: compaction, and with it the labels.
	layout := regexp.MustCompile(`[ {,]*Compacted[ ,}]*|L\d+|[{},]| +`)
	// The manual gives brc a flag register on Gen7.5 too, but iga64 has no field for it there.
	predicatedBrc := regexp.MustCompile(`f\d\.\d[^)]*\)brc`)
	for name, platform := range map[string]string{"hsw": "7p5", "bdw": "8", "cfl": "9", "icllp": "11"} {
		for _, source := range witnessSources {
			t.Run(name+"/"+filepath.Base(source), func(t *testing.T) {
				dir := t.TempDir()
				binary := filepath.Join(dir, "program.bin")
				run(t, clhost, "compile", source, "--device", name, "--verify", "-o", binary)
				assert.Contains(t, run(t, "ocloc", "validate", "-file", binary), "Binary is VALID")
				assert.Empty(t, try(t, "readelf", "--all", binary).stderr)

				program, err := load.Program([]byte(read(t, binary)))
				require.NoError(t, err)
				require.NotEmpty(t, program.Kernels)
				instructions := func(code []byte) string {
					text, err := isa.Disassemble(isa.Gen(device.MustLookup(name).Gen), code)
					require.NoError(t, err)
					return layout.ReplaceAllString(text, "")
				}
				for _, k := range program.Kernels {
					if name == "hsw" && predicatedBrc.MatchString(instructions(k.Code)) {
						continue
					}
					listing := run(t, "iga64", "-d", "-p="+platform, write(t, filepath.Join(dir, "code"), string(k.Code)))
					again := filepath.Join(dir, "again")
					run(t, "iga64", "-a", "-p="+platform, write(t, filepath.Join(dir, "code.asm"), listing), "-o", again)
					assert.Equal(t, instructions(k.Code), instructions([]byte(read(t, again))), k.Name)
				}
			})
		}
	}
}
