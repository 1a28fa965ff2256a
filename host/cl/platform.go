package cl

import (
	"io"
	"strings"

	"clhost/gpu/batch"
	"clhost/gpu/device"
	"clhost/gpu/i915"
	"clhost/host/check"
)

const (
	platformName = "clhost"
	apiVersion   = 3<<22 | 1<<12
	// version starts with what the specification prescribes.
	version = "OpenCL 3.1 " + platformName
	profile = "FULL_PROFILE"
)

// Config is what a platform is made of.
type Config struct {
	// GPU is the platform's device, or nil if there is none. These GPUs are part of the
	// processor, so no machine has two.
	GPU       *i915.Device
	Simulated bool
	Compiler  Compiler
	// OpenVideoDisplay, if set, returns the display behind a VADisplay.
	OpenVideoDisplay func(handle uintptr) VideoDisplay
	// Version is the driver's, as major.minor.patch.
	Version string
	// Stdout takes what kernels print; Stderr, the faults of a context without a callback.
	Stdout, Stderr io.Writer
	// PrintfFull, if set, hears that a launch filled its printf buffer, so output may be lost.
	PrintfFull func()
	// Checker, if set, makes programs checked code. It must also receive the GPU's probes.
	Checker *check.Checker
	// Profiled keeps the text of programs with their code, where the simulator's profile finds it.
	Profiled bool
	// Ran, if set, hears of each launch's times. Launches then do not overlap.
	Ran func(batch.Times)
}

// driverVersion differs where binaries must hold the source's text, since applications key their caches by it.
func (c *Config) driverVersion() string {
	switch {
	case c.Checker != nil:
		return c.Version + "+check"
	case c.Profiled:
		return c.Version + "+profile"
	}
	return c.Version
}

// Platform is the root of all objects.
type Platform struct {
	named
	config Config
	device *Device
}

// NewPlatform makes a platform. It does no work until it is used.
func NewPlatform(config Config) *Platform {
	p := &Platform{config: config}
	if config.GPU != nil {
		p.device = &Device{platform: p, gpu: config.GPU, budget: budget{limit: config.GPU.MemorySize}}
	}
	return p
}

// NameVersion is cl_name_version.
type NameVersion struct {
	Version uint32
	Name    [NAME_VERSION_MAX_NAME_SIZE]byte
}

func withVersions(list []device.Capability) []NameVersion {
	versions := make([]NameVersion, len(list))
	for i, c := range list {
		versions[i].Version = c.Version
		copy(versions[i].Name[:], c.Name)
	}
	return versions
}

func joinNames(list []device.Capability, separator string) string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return strings.Join(names, separator)
}

func makeVersion(major, minor uint32) uint32 {
	return major<<(VERSION_MINOR_BITS+VERSION_PATCH_BITS) | minor<<VERSION_PATCH_BITS
}

// extensions are those that every device has.
func (p *Platform) extensions() []device.Capability {
	if p.device == nil {
		return []device.Capability{{Name: "cl_khr_icd", Version: makeVersion(2, 0)}}
	}
	return p.device.extensions()
}

// Info is clGetPlatformInfo.
func (p *Platform) Info(name uint32) (any, error) {
	switch name {
	case PLATFORM_PROFILE:
		return profile, nil
	case PLATFORM_VERSION:
		return version + " " + p.config.Version, nil
	case PLATFORM_NUMERIC_VERSION:
		return uint32(apiVersion), nil
	case PLATFORM_NAME, PLATFORM_VENDOR:
		return platformName, nil
	case PLATFORM_ICD_SUFFIX_KHR:
		return "CLHOST", nil
	case PLATFORM_EXTENSIONS:
		return joinNames(p.extensions(), " "), nil
	case PLATFORM_EXTENSIONS_WITH_VERSION:
		return withVersions(p.extensions()), nil
	case PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
		return externalHandleTypes, nil
	case PLATFORM_HOST_TIMER_RESOLUTION:
		return uint64(1), nil
	}
	return nil, INVALID_VALUE
}

// Devices returns the device, if it is of one of the types. The binding checks that they are valid.
func (p *Platform) Devices(types uint64) ([]*Device, error) {
	if p.device == nil || types&(DEVICE_TYPE_DEFAULT|DEVICE_TYPE_GPU) == 0 {
		return nil, DEVICE_NOT_FOUND
	}
	return []*Device{p.device}, nil
}
