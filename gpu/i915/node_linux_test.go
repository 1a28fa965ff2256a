package i915

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/i915/uapi"
)

// tigerLake is a node whose driver is i915 and whose chip is too new.
type tigerLake struct{ File }

func (tigerLake) Close() error { return nil }

func (tigerLake) Ioctl(request uapi.Request, arg unsafe.Pointer) error {
	if request == uapi.IoctlVersion {
		v := (*uapi.Version)(arg)
		v.NameLen = uint64(copy(unsafe.Slice(v.Name, v.NameLen), "i915"))
	} else {
		*(*uapi.Getparam)(arg).Value = 0x9a49
	}
	return nil
}

func TestDiscoverExplainsUnusableGPUs(t *testing.T) {
	root := t.TempDir()
	for _, f := range []struct{ address, vendor, class, driver, node string }{
		{"0", "0x8086", "0x030000", "", ""},
		{"1", "0x8086", "0x030000", "xe", "renderD128"},
		{"2", "0x8086", "0x030000", "i915", ""},
		{"3", "0x8086", "0x030000", "i915", "renderD129"},
		{"4", "0x8086", "0x038000", "i915", "renderD130"},
		{"5", "0x8086", "0x030000", "i915", "renderD131"},
		{"6", "0x10de", "0x030000", "nvidia", "renderD132"},
		{"7", "0x8086", "0x020000", "e1000e", ""},
	} {
		function := filepath.Join(root, "sys/bus/pci/devices", f.address)
		require.NoError(t, os.MkdirAll(filepath.Join(function, "drm", f.node), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(function, "vendor"), []byte(f.vendor+"\n"), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(function, "class"), []byte(f.class+"\n"), 0o600))
		if f.driver != "" {
			require.NoError(t, os.Symlink("../drivers/"+f.driver, filepath.Join(function, "driver")))
		}
	}
	found := discover(root, func(path string) (File, error) {
		return tigerLake{}, map[string]error{"renderD129": syscall.EACCES, "renderD130": syscall.ENOENT}[filepath.Base(path)]
	})
	reasons := []string{"no kernel driver", "driver is xe", "no render node", "join the group", "a container", "0x9a49 is not Gen7 to Gen11"}
	require.Len(t, found, len(reasons))
	for i, reason := range reasons {
		assert.Nil(t, found[i].Device)
		assert.ErrorContains(t, found[i].Err, reason)
	}
}

func TestRenderNodePassesErrorsOn(t *testing.T) {
	file, err := openNode(os.DevNull)
	require.NoError(t, err)
	_, err = Open(file)
	assert.ErrorIs(t, err, syscall.ENOTTY)
}
