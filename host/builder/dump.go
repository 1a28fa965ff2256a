package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clhost/abi"
)

// dump writes all that went into and came out of a build into a new folder beneath dir.
func dump(dir string, request *abi.Request, reply *abi.Reply, crashTrace string) error {
	files := []abi.File{
		{Name: "options.txt", Data: fmt.Appendf(nil, "--device %s --options %s\n", request.Device, abi.QuoteOption(request.Options))},
		{Name: "log.txt", Data: []byte(reply.Log + crashTrace)},
		{Name: "program.spv", Data: reply.SPIRV},
		{Name: "program.bin", Data: reply.Binary},
	}
	for i, input := range request.Inputs {
		extension := ".cl"
		if abi.IsSPIRV(input.Data) {
			extension = ".spv"
		}
		files = append(files, abi.File{Name: fmt.Sprint("input", i, extension), Data: input.Data})
	}
	for _, kernel := range reply.Kernels {
		files = append(files, abi.File{Name: kernel.Name + ".asm", Data: []byte(kernel.Assembly)})
	}
	files = append(files, reply.Dumps...)

	key := programKey(request)
	dir = filepath.Join(dir, fmt.Sprintf("%s-%x", request.Device, key[:6]))
	errs := []error{os.MkdirAll(dir, 0o700)}
	for _, file := range files {
		if len(file.Data) > 0 {
			// The guest chose some of these names.
			errs = append(errs, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(file.Name, "/", "_")), file.Data, 0o600))
		}
	}
	return errors.Join(errs...)
}
