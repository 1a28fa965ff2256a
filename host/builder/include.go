package builder

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// maxIncludeBytes bounds one included file.
const maxIncludeBytes = 64 << 20

var headerExtensions = []string{".h", ".cl", ".clh", ".inc"}

// includeRule decides which local files a build may read: any beneath its -I
// directories, and headers beneath the working directory and /usr. It judges
// where a path really leads, after ".." and symbolic links.
type includeRule struct {
	workingDir string
	// anyFile and headersOnly hold real paths.
	anyFile, headersOnly []string
}

func newIncludeRule(includeDirs, sourceDirs []string) *includeRule {
	r := &includeRule{}
	r.workingDir, _ = syscall.Getwd() // without one, relative paths are refused
	for _, dir := range includeDirs {
		if real, ok := r.resolve(dir); ok {
			r.anyFile = append(r.anyFile, real)
		}
	}
	for _, dir := range append([]string{".", "/usr"}, sourceDirs...) {
		if real, ok := r.resolve(dir); ok {
			r.headersOnly = append(r.headersOnly, real)
		}
	}
	return r
}

func (r *includeRule) resolve(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		if r.workingDir == "" {
			return "", false
		}
		path = r.workingDir + "/" + path // not Join, which would cancel "link/.."
	}
	real, err := filepath.EvalSymlinks(path)
	return real, err == nil
}

func (r *includeRule) read(path string) ([]byte, bool) {
	real, ok := r.resolve(path)
	if !ok {
		return nil, false
	}
	roots := r.anyFile
	if slices.Contains(headerExtensions, filepath.Ext(real)) {
		roots = slices.Concat(roots, r.headersOnly)
	}
	for _, root := range roots {
		if inside, err := filepath.Rel(root, real); err == nil && filepath.IsLocal(inside) {
			return readBeneath(root, inside)
		}
	}
	return nil, false
}

// readBeneath reads a regular file, and stays beneath dir even if a link has just been swapped in.
func readBeneath(dir, name string) ([]byte, bool) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, false
	}
	defer root.Close() //nolint:errcheck // only read
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxIncludeBytes {
		return nil, false
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, false
	}
	return content, true
}
