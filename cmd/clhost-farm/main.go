// Clhost-farm is the body of `clhost serve` and `clhost worker`, which run it
// with their settings as JSON and their compiler as standard input. It stands
// apart so that NATS and Prometheus add nothing to the start of every other command.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"clhost/host/farm"
	"clhost/host/farm/service"
	"clhost/host/sandbox"
)

func main() {
	var config farm.Config
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &config) != nil {
		fmt.Fprintln(os.Stderr, "run `clhost serve` or `clhost worker` instead")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if err := serve(ctx, config); err != nil {
		fmt.Fprintln(os.Stderr, "clhost:", err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, config farm.Config) error {
	guest, err := sandbox.OpenGuest(os.Stdin)
	if err != nil {
		return err
	}
	return service.Run(ctx, config, guest, slog.New(slog.NewTextHandler(os.Stderr, nil)))
}
