package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"clhost/abi/zebin"
	"clhost/abi/zebin/load"
	"clhost/gpu/device"
	"clhost/gpu/listing"
)

func disasmCommand() *cobra.Command {
	var only string
	cmd := &cobra.Command{
		Use:   "disasm FILE",
		Short: "Print the code of a program binary",
		Long:  "Print the kernels of a program binary, clhost's or that of 'ocloc --format zebin', in the syntax of Intel's assembler.",
		Example: `  clhost disasm saxpy.bin
  clhost disasm filters.bin --kernel blur`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := readInput(args[0])
			if err != nil {
				return err
			}
			text, err := disassemble(data, only)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			_, err = os.Stdout.Write(text)
			return err
		},
	}
	cmd.Flags().StringVar(&only, "kernel", "", "print only the kernel `NAME`")
	return cmd
}

func disassemble(data []byte, only string) ([]byte, error) {
	program, err := load.Program(data)
	if err != nil {
		return nil, err
	}
	target, err := targetOf(program)
	if err != nil {
		return nil, err
	}
	var text []byte
	list := func(title string, k *zebin.Kernel) error {
		code, err := listing.Kernel(target, program, k)
		text = fmt.Appendf(text, "// %s %q for %s: SIMD%d, %d bytes of code, %d of local memory, %d of scratch per thread\n%s\n",
			title, k.Name, target.Name, k.Env.SIMD, len(k.Code), k.Env.LocalBytes, k.ScratchBytes(), code)
		return err
	}
	for i := range program.Kernels {
		k := &program.Kernels[i]
		if only != "" && k.Name != only {
			continue
		}
		err := list("kernel", k)
		if err == nil && k.Narrow != nil {
			err = list("narrow code of", k.Narrowed())
		}
		if err != nil {
			return nil, fmt.Errorf("kernel %q: %w", k.Name, err)
		}
	}
	if only != "" && text == nil {
		return nil, fmt.Errorf("no kernel is named %q", only)
	}
	return text, nil
}

func targetOf(program *zebin.Program) (*device.Device, error) {
	if program.Device != "" {
		return device.Lookup(program.Device)
	}
	if target := device.ByProductFamily(program.ProductFamily); target != nil {
		return target, nil
	}
	return nil, fmt.Errorf("its device, of product family %d, is not one of Gen7 to Gen11", program.ProductFamily)
}
