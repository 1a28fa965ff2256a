package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"clhost/gpu/device"
	"clhost/gpu/i915"
)

// Open returns the named device, simulated as the environment says.
func Open(name string) (*i915.Device, error) {
	options, err := FromEnvironment(name)
	if err != nil {
		return nil, err
	}
	return i915.Open(New(options))
}

// FromEnvironment returns the options for the named device that
// CLHOST_STRICT, CLHOST_CHECK and CLHOST_STATS ask for. Messages go to stderr.
func FromEnvironment(name string) (Options, error) {
	d, err := device.Lookup(name)
	if err != nil {
		return Options{}, err
	}
	options := Options{Device: d, Strict: enabled("CLHOST_STRICT"), Log: func(err error) { say(err) }}
	if enabled("CLHOST_CHECK") {
		options.Check = func(f Finding) { say(f) }
	}
	if path := os.Getenv("CLHOST_STATS"); path != "" {
		options.Stats = func(s Stats) {
			if err := appendStats(path, s); err != nil {
				say(fmt.Errorf("CLHOST_STATS: %w", err))
			}
		}
	}
	return options, nil
}

func enabled(variable string) bool {
	value := os.Getenv(variable)
	return value != "" && value != "0"
}

func say(message any) { fmt.Fprintln(os.Stderr, "clhost: simulated GPU:", message) }

// appendStats writes a whole line at once, so processes can share the file.
func appendStats(path string, s Stats) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(struct {
		Kernel       string `json:"kernel"`
		Instructions uint64 `json:"instructions"`
		Messages     uint64 `json:"messages"`
		Cycles       uint64 `json:"cycles"`
	}{s.Kernel, s.Instructions, s.Messages, s.Cycles}), file.Close())
}
