//go:build !linux

package eu

func processor() int { return 0 }

func leaveProcessor(int) {}
