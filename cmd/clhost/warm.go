package main

import (
	"github.com/spf13/cobra"

	"clhost/host/sandbox"
)

func warmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "warm",
		Short: "Prepare the compiler, so that the first build is quick",
		Long: `Translate the sandboxed compiler to machine code and keep that in this user's
cache. Otherwise the first build does so, and takes a few seconds longer.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return sandbox.New(sandbox.UserConfig()).Load() },
	}
}
