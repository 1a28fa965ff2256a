package linux

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/test/linux/pcigpu"
)

const (
	guestMiB = 2048
	// patience only ends a run that is stuck.
	patience = 30 * time.Minute
)

// A guest is a running Linux, with the simulator as its GPU. See testdata/init.
type guest struct {
	gpu     *pcigpu.GPU
	shell   *os.File
	answers *bufio.Reader
}

// socketPair returns our end, which can have a deadline unless it blocks, and QEMU's.
func socketPair(t *testing.T, blocks bool) (ours, theirs *os.File) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	require.NoError(t, syscall.SetNonblock(fds[0], !blocks))
	return os.NewFile(uintptr(fds[0]), "ours"), os.NewFile(uintptr(fds[1]), "QEMU's")
}

// boot starts the kernel in a folder. The guest can read the host's /usr, write to work, and reach nothing else.
func boot(t *testing.T, chip, kernel, work string) *guest {
	gpu, err := pcigpu.New(chip, guestMiB<<20)
	require.NoError(t, err)
	proxy, proxyEnd := socketPair(t, true)
	bus, busEnd := socketPair(t, false)
	shell, shellEnd := socketPair(t, false)
	memory := strconv.Itoa(guestMiB) + "M"
	qemu := exec.CommandContext(t.Context(), "qemu-system-x86_64",
		"-accel", "tcg", "-cpu", "max,la57=off", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
		"-m", memory, "-object", "memory-backend-file,id=ram,share=on,mem-path=/dev/fd/3,size="+memory, "-machine", "pc,memory-backend=ram",
		"-device", "x-pci-proxy-dev,id=gpu,fd=4,addr=02.0",
		"-chardev", "socket,id=qtest,fd=5", "-qtest", "chardev:qtest", "-qtest-log", "none",
		"-serial", "file:"+filepath.Join(kernel, chip+".log"), "-chardev", "socket,id=shell,fd=6", "-serial", "chardev:shell",
		"-virtfs", "local,mount_tag=usr,path=/usr,security_model=none,readonly=on,multidevs=remap",
		"-virtfs", "local,mount_tag=work,path="+work+",security_model=none",
		"-kernel", filepath.Join(kernel, "vmlinuz"), "-initrd", filepath.Join(kernel, "initrd"),
		// The emulated CPU may wait long for the host's, so it must use no clock that it has to calibrate.
		"-append", "console=ttyS0 oops=panic panic=-1 mitigations=off cryptomgr.notests nosoftlockup no_timer_check tsc=unstable clocksource=hpet nolapic_timer")
	qemu.ExtraFiles, qemu.Stderr = []*os.File{gpu.RAM, proxyEnd, busEnd, shellEnd}, os.Stderr
	qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, qemu.Start())
	for _, end := range qemu.ExtraFiles[1:] {
		require.NoError(t, end.Close())
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = gpu.Serve(proxy, bus) }) // ends with QEMU, which the shell notices
	t.Cleanup(func() {
		_ = qemu.Wait() // the test's context has killed it
		serving.Wait()
		for _, closer := range []interface{ Close() error }{proxy, bus, shell, gpu} {
			assert.NoError(t, closer.Close())
		}
	})
	g := &guest{gpu, shell, bufio.NewReader(shell)}
	g.answer(t)
	return g
}

// answer returns the output of a command, which must have succeeded.
func (g *guest) answer(t *testing.T) string {
	t.Helper()
	require.NoError(t, g.shell.SetDeadline(time.Now().Add(patience)))
	var output strings.Builder
	for {
		line, err := g.answers.ReadString('\n')
		require.NoError(t, err, "the guest has stopped\n%s", &output)
		if status, ended := strings.CutPrefix(line, "exit "); ended {
			assert.Equal(t, "0\n", status, "exit status\n%s", &output)
			return strings.TrimSpace(output.String())
		}
		output.WriteString(line)
	}
}

func (g *guest) run(t *testing.T, command string) string {
	t.Helper()
	_, err := fmt.Fprintln(g.shell, command)
	require.NoError(t, err)
	return g.answer(t)
}

var (
	// trouble is a warning or worse, or what i915 says more quietly of a hang or of a batch that it cancels.
	trouble = regexp.MustCompile(`(?m)^(<[0-4]>.*|.*(?i:\bhang|reset|expiration).*)$`)
	// aboutHangs are the notices of a hang. None is a warning.
	aboutHangs = regexp.MustCompile(`^<[56]>.*(GPU hang|Fence expiration|Resetting \w+ for)`)
	// slowHost is what the kernel says when the host keeps its CPU waiting.
	slowHost = regexp.MustCompile(`hrtimer: interrupt took|clocksource|hogged CPU|increased min_delta_ns|RT throttling`)
)

// complaints returns the kernel's since the last call.
func (g *guest) complaints(t *testing.T) (lines []string) {
	for _, line := range trouble.FindAllString(g.run(t, "/busybox dmesg -r -c"), -1) {
		if !slowHost.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}
