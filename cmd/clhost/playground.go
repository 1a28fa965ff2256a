package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"clhost/host/sandbox"
	"clhost/playground"
)

func playgroundCommand() *cobra.Command {
	var listen, export string
	cmd := &cobra.Command{
		Use:   "playground",
		Short: "Serve a page that compiles and runs kernels in the browser",
		Long:  "Serve a page that compiles kernels and runs them on the simulated GPU, all in the browser. The server never sees any source.",
		Example: `  clhost playground
  clhost playground --listen :8000
  clhost playground --export site`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := loadSite()
			if err != nil {
				return err
			}
			if export != "" {
				return site.Export(export)
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return err
			}
			fmt.Printf("The playground is at http://%s/\n", listener.Addr())
			return (&http.Server{Handler: site, ReadHeaderTimeout: time.Minute}).Serve(listener)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "localhost:8421", "serve at `ADDR`")
	cmd.Flags().StringVar(&export, "export", "", "write static files for any web host into `DIR`, and exit")
	cmd.MarkFlagsMutuallyExclusive("listen", "export")
	return cmd
}

func loadSite() (playground.Site, error) {
	guest, err := sandbox.Embedded()
	if err != nil {
		return nil, err
	}
	compiler, err := guest.Wasm()
	if err != nil {
		return nil, err
	}
	return playground.Load(compiler)
}
