// Clhost-farm is the body of `clhost serve` and `clhost worker`, which run it
// with their settings as JSON. It stands apart so that NATS and Prometheus add
// nothing to the start of every other command.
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
)

func main() {
	var config farm.Config
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &config) != nil {
		fmt.Fprintln(os.Stderr, "run `clhost serve` or `clhost worker` instead")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if err := service.Run(ctx, config, slog.New(slog.NewTextHandler(os.Stderr, nil))); err != nil {
		fmt.Fprintln(os.Stderr, "clhost:", err)
		os.Exit(1)
	}
}
