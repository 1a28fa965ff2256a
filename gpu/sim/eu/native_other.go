//go:build !(linux && amd64)

package eu

func thisHost() host { return host{} }

func (*native) install() *native { return nil }

func (*native) enter(int32, *worker, *thread) { panic("eu: this host has no native tier") }
