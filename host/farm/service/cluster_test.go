package service

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"clhost/abi"
	"clhost/host/farm"
	"clhost/host/sandbox"
)

// The test's binary also plays the NATS nodes and the workers, so that they can be killed.
const roleVariable = "CLHOST_TEST_ROLE"

const (
	lethalSource = "// takes its worker down"
	lethalStatus = 42
	testLease    = 1500 * time.Millisecond
)

type mortal struct{ sandbox.Compiler }

func (c mortal) Compile(ctx context.Context, request *abi.Request, include sandbox.Include) (*abi.Reply, error) {
	if string(request.Inputs[0].Data) == lethalSource {
		os.Exit(lethalStatus)
	}
	return c.Compiler.Compile(ctx, request, include)
}

func TestMain(m *testing.M) {
	role := strings.Split(os.Getenv(roleVariable), " ")
	var err error
	switch role[0] {
	case "node":
		err = playNode(role[1], role[2], role[3], role[4])
	case "worker":
		config := testConfig()
		config.Listen, config.NATS, config.Workers, config.Lease = "", role[1], 1, testLease
		_, err = Start(context.Background(), config, mortal{sandbox.New(sandbox.UserConfig())}, quiet)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		panic(err)
	}
	select {}
}

func playNode(client, cluster, routes, dir string) error {
	port := func(address string) int {
		resolved, _ := net.ResolveTCPAddr("tcp", address)
		return resolved.Port
	}
	node, err := server.NewServer(&server.Options{
		ServerName: fmt.Sprint("node", port(client)), Host: "127.0.0.1", Port: port(client), JetStream: true, StoreDir: dir, NoLog: true,
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port(cluster)}, Routes: server.RoutesFromStr(routes),
	})
	if err == nil {
		node.Start()
	}
	return err
}

func play(ctx context.Context, role ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+strings.Join(role, " ")), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close() //nolint:errcheck // unused
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

var hostileSources = []string{
	`#include "/usr/include/stdlib.h"`,
	"#include __FILE__",
	"kernel void k(global int *p) { *p = " + strings.Repeat("(", 50_000),
	"\x03\x02\x23\x07\xff\xff\xff\xff garbage",
	"kernel void k(global int *p) { int a[1 << 30]; a[*p] = 1; *p = a[p[1]]; }",
}

func numberedRequest(i int) *abi.Request {
	source := fmt.Sprintf("kernel void k(global int *p) { p[get_global_id(0)] += %d; }", i)
	if i%50 == 7 {
		source = hostileSources[i/50%len(hostileSources)] + fmt.Sprint("\n// ", i)
	}
	return &abi.Request{Device: "cfl", Inputs: []abi.File{{Name: "k.cl", Data: []byte(source)}}}
}

func TestClusterSurvivesLosses(t *testing.T) {
	const jobs = 1000
	local := sandbox.New(sandbox.UserConfig())
	require.NoError(t, local.Load())
	dirs := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	var processes sync.WaitGroup
	t.Cleanup(processes.Wait)

	addresses := freeAddresses(t, 6)
	url, routes := "nats://"+strings.Join(addresses[:3], ",nats://"), "nats://"+strings.Join(addresses[3:], ",nats://")
	killNode, killWorker := map[string]func(){}, make([]func(), 3)
	var deaths atomic.Int32
	for i := range 3 {
		node, kill := context.WithCancel(t.Context())
		killNode["node"+strings.TrimPrefix(addresses[i], "127.0.0.1:")] = kill
		processes.Go(func() { _ = play(node, "node", addresses[i], addresses[3+i], routes, dirs[i]).Run() })
	}
	config := testConfig()
	config.NATS, config.Workers, config.Lease = url, 0, testLease
	var s *Service
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		s, err = Start(t.Context(), config, nil, quiet)
		assert.NoError(c, err)
	}, time.Minute, 100*time.Millisecond)
	defer s.Stop()
	for i := range 3 {
		var worker context.Context
		worker, killWorker[i] = context.WithCancel(t.Context())
		processes.Go(func() {
			for cmd := play(worker, "worker", url); cmd.Run() != nil && worker.Err() == nil; cmd = play(worker, "worker", url) {
				if cmd.ProcessState.ExitCode() == lethalStatus {
					deaths.Add(1)
				}
			}
		})
	}

	client := farm.NewClient(s.URL, "")
	var clients errgroup.Group
	clients.SetLimit(64)
	clients.Go(func() error {
		result, err := client.Submit(t.Context(), &farm.Job{Request: &abi.Request{Inputs: []abi.File{{Data: []byte(lethalSource)}}}})
		if err == nil {
			assert.Contains(t, result.Reply.Log, "gave up")
		}
		return err
	})
	for i := range jobs {
		if i == jobs/2 {
			queue, err := s.queue.js.Stream(t.Context(), streamName)
			require.NoError(t, err)
			killWorker[0]()
			killNode[queue.CachedInfo().Cluster.Leader]()
		}
		want, err := local.Compile(t.Context(), numberedRequest(i), nil)
		require.NoError(t, err)
		clients.Go(func() error {
			got, err := client.Compile(t.Context(), numberedRequest(i), nil)
			assert.Equal(t, want, got, "job %d", i)
			assert.Equal(t, i%50 != 7, want.OK, "job %d: %s", i, want.Log)
			return err
		})
	}
	require.NoError(t, clients.Wait())
	assert.Positive(t, deaths.Load())
	assert.LessOrEqual(t, int(deaths.Load()), maxAttempts)
}
