package main

import (
	"fmt"
	"os"

	"clhost/gpu/batch"
	"clhost/gpu/device"
	"clhost/gpu/sim"
	"clhost/host/profile"
)

// profileDir returns the folder that `clhost run --profile` reads afterwards, or "".
func profileDir() string { return os.Getenv(profile.Variable) }

func newRecorder(d *device.Device, simulated bool) *profile.Recorder {
	gpu := profile.GPU{Name: d.Name, Simulated: simulated, ClockMHz: d.ClockMHz}
	return profile.NewRecorder(profileDir(), gpu, func(err error) { fmt.Fprintln(os.Stderr, "clhost:", err) })
}

// profileSimulator has a simulated GPU's launches recorded, if the run is profiled.
func profileSimulator(options *sim.Options) {
	if profileDir() == "" {
		return
	}
	recorder, also := newRecorder(options.Device, true), options.Stats
	options.Profile = true
	options.Stats = func(s sim.Stats) {
		recorder.Simulated(s)
		if also != nil {
			also(s)
		}
	}
}

// measure returns what records a physical GPU's launches, or nil if the run is not profiled.
func measure(d *device.Device) func(batch.Times) {
	if profileDir() == "" {
		return nil
	}
	return newRecorder(d, false).Measured
}
