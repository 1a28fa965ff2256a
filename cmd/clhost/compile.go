package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"clhost/abi"
	"clhost/gpu/device"
	"clhost/host/builder"
	"clhost/host/farm"
)

// maxInputBytes keeps an endless input, such as a device, from filling memory.
const maxInputBytes = 256 << 20

const jobsInFlightOnFarm = 32

var outputExtensions = map[string]string{"bin": ".bin", "spirv": ".spv", "asm": ".asm"}

type compileFlags struct {
	devices, includeDirs, defines []string
	options, emit, output, farm   string
	verify, stats                 bool
}

// compileJob is one file for one device.
type compileJob struct{ input, device, output string }

func compileCommand() *cobra.Command {
	var f compileFlags
	cmd := &cobra.Command{
		Use:   "compile FILE... -o OUT",
		Short: "Compile OpenCL C or SPIR-V to a program binary",
		Long: `Compile OpenCL C or SPIR-V to a program binary, SPIR-V or assembly. No GPU is needed.

FILE and OUT may be - for standard input and output. With several files or
devices, OUT is a folder that receives NAME.DEVICE.bin for each.`,
		Example: `  clhost compile saxpy.cl -o saxpy.bin
  clhost compile saxpy.cl --device hsw --emit asm -o -
  clhost compile *.cl --device skl,icllp -I include -D N=4 -o build`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error { return f.run(cmd.Context(), files) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.devices, "device", []string{device.Default}, "target `NAME`s: "+strings.Join(device.Names(), " "))
	flags.StringVar(&f.options, "options", "", "OpenCL build `options`, as for clBuildProgram")
	flags.StringArrayVarP(&f.includeDirs, "include", "I", nil, "search `DIR` for includes")
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "define a macro: `NAME[=VALUE]`")
	flags.StringVar(&f.emit, "emit", "bin", "what to write: `bin`, spirv or asm")
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT`")
	flags.StringVar(&f.farm, "farm", "", "compile on the farm at `URL`, with the token in "+farm.TokenVariable)
	flags.BoolVar(&f.stats, "stats", false, "print each kernel's width, size and spills")
	flags.BoolVar(&f.verify, "verify", false, "check the compiler's own work after each pass")
	return cmd
}

func (f *compileFlags) run(ctx context.Context, files []string) error {
	jobs, err := f.plan(files)
	if err != nil {
		return err
	}
	b, atOnce := builder.FromEnvironment(), runtime.GOMAXPROCS(0)
	if f.farm != "" {
		client := farm.NewClient(f.farm, os.Getenv(farm.TokenVariable))
		client.Patience = farm.MaxWait
		// The farm's compiler may differ from ours, so our cache must not hold its results.
		b.Compiler, b.Programs, atOnce = client, nil, jobsInFlightOnFarm
	}
	progress := newProgress(len(jobs))
	defer progress.finish()
	inputs := map[string]func() ([]byte, error){}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, job := range jobs {
		if inputs[job.input] == nil {
			inputs[job.input] = sync.OnceValues(func() ([]byte, error) { return readInput(job.input) })
		}
		read := inputs[job.input]
		build := func() error {
			log, err := f.compile(ctx, b, job, read)
			if err != nil && err != errReported {
				log += fmt.Sprintln("clhost:", err)
			}
			if err != nil && len(jobs) > 1 {
				log += fmt.Sprintf("clhost: %s failed for %s\n", job.input, job.device)
			}
			progress.advance(log)
			if err != nil {
				return errReported
			}
			return nil
		}
		if len(jobs) == 1 { // handing it to another thread would show in a small build
			return build()
		}
		group.Go(build)
	}
	return group.Wait()
}

// plan checks the flags and gives each job its own output.
func (f *compileFlags) plan(files []string) ([]compileJob, error) {
	extension := outputExtensions[f.emit]
	switch {
	case extension == "":
		return nil, fmt.Errorf("--emit takes bin, spirv or asm, not %q", f.emit)
	case f.output == "":
		return nil, errors.New("say where to write with -o OUT, or -o - for standard output")
	case len(f.devices) == 0:
		return nil, errors.New("--device needs a name")
	}
	many := len(files)*len(f.devices) > 1
	if many && f.output == "-" {
		return nil, errors.New("with several files or devices, -o names a folder")
	}
	var jobs []compileJob
	sources := map[string]string{}
	for _, name := range f.devices {
		target, err := device.Lookup(name)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			job := compileJob{file, target.Name, f.output}
			if many {
				job.output = filepath.Join(f.output, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))+"."+name+extension)
			}
			if other, taken := sources[job.output]; taken {
				return nil, fmt.Errorf("%s and %s would both be written to %s", other, file, job.output)
			}
			if sameFile(file, job.output) {
				return nil, fmt.Errorf("the output would overwrite %s", file)
			}
			jobs, sources[job.output] = append(jobs, job), file
		}
	}
	if many {
		return jobs, os.MkdirAll(f.output, 0o777)
	}
	return jobs, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return cmp.Or(errA, errB) == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

func (f *compileFlags) request(job compileJob, source []byte) *abi.Request {
	request := &abi.Request{Device: job.device, Options: f.options, Inputs: []abi.File{{Name: job.input, Data: source}}}
	for _, dir := range f.includeDirs {
		request.Options += " " + abi.QuoteOption("-I"+dir)
	}
	for _, define := range f.defines {
		request.Options += " " + abi.QuoteOption("-D"+define)
	}
	if job.input == "-" {
		request.Inputs[0].Name = "<stdin>"
	}
	if f.verify {
		request.Want |= abi.WantVerify
	}
	switch f.emit {
	case "spirv":
		request.Action = abi.Compile
	case "asm":
		request.Want |= abi.WantAssembly
	}
	return request
}

func (f *compileFlags) compile(ctx context.Context, b *builder.Builder, job compileJob, read func() ([]byte, error)) (log string, err error) {
	source, err := read()
	if err != nil {
		return "", err
	}
	reply := b.Build(ctx, f.request(job, source), filepath.Dir(job.input))
	log = reply.Log
	if !reply.OK {
		return log, errReported
	}
	output := map[string][]byte{"bin": reply.Binary, "spirv": reply.SPIRV}[f.emit]
	for _, k := range reply.Kernels {
		if f.emit == "asm" {
			output = fmt.Appendf(output, "// kernel %s\n%s\n", k.Name, k.Assembly)
		}
		if f.stats {
			log += fmt.Sprintf("%s on %s: SIMD%d, %d instructions, %d registers, %d bytes spilled, %d bytes local\n",
				k.Name, job.device, k.SIMD, k.Instructions, k.Registers, k.SpillBytes, k.LocalBytes)
		}
	}
	if job.output == "-" {
		_, err = os.Stdout.Write(output)
		return log, err
	}
	return log, overwrite(job.output, output)
}

// overwrite is os.WriteFile, but for cutting the file last. When a file is emptied first, ext4
// starts writing it to disk as it is closed, and the next build to replace it waits for that.
func overwrite(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	written, writeErr := file.Write(content)
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() > int64(written) {
		err = file.Truncate(int64(written))
	}
	return cmp.Or(writeErr, err, file.Close())
}

func readInput(name string) ([]byte, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
	}
	data, err := io.ReadAll(io.LimitReader(file, maxInputBytes+1))
	if len(data) > maxInputBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxInputBytes>>20)
	}
	return data, err
}
