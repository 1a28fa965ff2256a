package eu

import "errors"

// Machine is the execution units of one chip. It keeps the kernels that it has
// decoded, and its methods may be called concurrently.
type Machine struct{ config Config }

// New returns a machine.
func New(config Config) *Machine { return &Machine{config: config} }

// Run runs every work-group of a dispatch. Its error is a *Fault or ErrStopped.
func (m *Machine) Run(d *Dispatch) (Stats, error) {
	return Stats{}, errors.ErrUnsupported
}
