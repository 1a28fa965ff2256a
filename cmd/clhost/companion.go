package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// companion finds a file that ships with the command: beside it in a build
// tree, and in ../lib/clhost once installed.
func companion(name string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	beside, installed := filepath.Dir(self), filepath.Join(self, "../../lib/clhost")
	for _, dir := range []string{beside, installed} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is in neither %s nor %s; build it with make", name, beside, installed)
}
