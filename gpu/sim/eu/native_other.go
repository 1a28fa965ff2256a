//go:build !(linux && amd64)

package eu

func translate(*kernel, *Config, variant) *native { return nil }

func (*native) enter(int32, *worker, *thread) { panic("eu: this host has no native tier") }
