// Package corpus lists real OpenCL programs, from darktable, the UFO tomography
// filters and hashcat, and gets them from Debian. None is kept in the checkout.
package corpus

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed programs.tsv
var list string

// Program is compiled with Dir as the working directory.
type Program struct{ Package, Dir, File, Options string }

// Name is unique within the corpus.
func (p Program) Name() string {
	project, _, _ := strings.Cut(p.Package, "-")
	return project + "/" + p.File
}

// Fetch returns the programs, downloading their packages into the user's cache folder once.
func Fetch() ([]Program, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	var programs []Program
	for line := range strings.Lines(list) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), "\t")
		root := filepath.Join(cache, "clhost", "corpus", fields[0])
		if _, err := os.Stat(root); err != nil {
			if err := unpack(fields[0], root); err != nil {
				return nil, err
			}
		}
		dir, file := filepath.Split(filepath.Join(root, fields[1]))
		programs = append(programs, Program{fields[0], dir, file, fields[2]})
	}
	return programs, nil
}

func unpack(name, root string) error {
	if err := os.MkdirAll(filepath.Dir(root), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(root), "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // in a cache
	cmd := exec.Command("sh", "-c", `apt-get -qq download "$0" && dpkg-deb -x ./*.deb tree`, name)
	cmd.Dir = scratch
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("downloading %s: %w\n%s", name, err, output)
	}
	return os.Rename(filepath.Join(scratch, "tree"), root)
}
