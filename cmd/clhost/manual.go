package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// manualCommand prints the manual page, which is the help of every command.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual", Hidden: true, Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			root := cmd.Root()
			fmt.Printf(".TH CLHOST 1 \"\" \"clhost %s\"\n.SH NAME\nclhost \\- %s\n.SH DESCRIPTION\n%s.SH COMMANDS\n", version, root.Short, verbatim(root.Long))
			for _, c := range root.Commands() {
				if c.IsAvailableCommand() {
					fmt.Printf(".SS %s\n%s", c.CommandPath(), verbatim(c.Long+"\n\n"+c.UsageString()))
				}
			}
		},
	}
}

// verbatim is text as roff prints it unchanged.
func verbatim(text string) string {
	return ".nf\n\\&" + strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n", "\n\\&").Replace(strings.TrimSpace(text)) + "\n.fi\n"
}
