package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"clhost/gpu/device"
	"clhost/gpu/i915"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List this machine's GPUs and the names of all targets",
		Long:  "List this machine's Intel GPUs, with the reason if one is unusable, and the names that --device and --sim take.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text := "GPUs of this machine:\n"
			gpus := i915.Discover()
			if len(gpus) == 0 {
				text += "  none from Intel\n"
			}
			for _, found := range gpus {
				if d := found.Device; found.Err == nil {
					text += fmt.Sprintf("  %s\t%s: %s %s, %d EUs\n", found.Path, d.Name, d.Codename, d.Model.Name, d.EUs)
				} else {
					text += fmt.Sprintf("  %s\tunusable: %v\n", found.Path, found.Err)
				}
			}
			text += "\nTargets, which can all be simulated:\n"
			for _, d := range device.All {
				text += fmt.Sprintf("  %s\t%s\t%s\n", strings.Join(append([]string{d.Name}, d.Aliases...), ", "), d.Gen, d.Codename)
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			if _, err := table.Write([]byte(text)); err != nil {
				return err
			}
			return table.Flush()
		},
	}
}
