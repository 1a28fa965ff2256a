// Package service is the compile farm: an HTTP API in front of a JetStream work
// queue, and workers that compile in the sandbox. Scheduling, redelivery and
// replication are NATS's.
package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"clhost/host/farm"
	"clhost/host/sandbox"
)

// minMemoryMiB leaves the compiler room to reach its first collection.
const minMemoryMiB = 128

// Service is one process's part of a farm.
type Service struct {
	// URL is where the API listens, if it does.
	URL string

	config   farm.Config
	log      *slog.Logger
	queue    *queue
	compiler sandbox.Compiler
	metrics  *metrics
	server   *http.Server
	// stopWork ends the workers, each after its current job.
	stopWork context.CancelFunc
	working  sync.WaitGroup
}

// Run serves until ctx ends, and then finishes the jobs in hand.
func Run(ctx context.Context, config farm.Config, guest *sandbox.Guest, log *slog.Logger) error {
	if config.MemoryMiB < minMemoryMiB || config.MemoryMiB > sandbox.MaxMemoryBytes>>20 {
		return fmt.Errorf("the memory limit must be from %d to %d MiB", minMemoryMiB, sandbox.MaxMemoryBytes>>20)
	}
	config.Compiler = guest.ID
	limits := sandbox.UserConfig()
	limits.Timeout, limits.MemoryBytes = config.Timeout, config.MemoryMiB<<20
	compiler := sandbox.NewFor(limits, func() (*sandbox.Guest, error) { return guest, nil })
	if config.Workers > 0 {
		if err := compiler.Load(); err != nil {
			return err
		}
	}
	s, err := Start(ctx, config, compiler, log)
	if err != nil {
		return err
	}
	<-ctx.Done()
	log.Info("shutting down")
	s.Stop()
	return nil
}

// Start brings the service up; ctx bounds only that.
func Start(ctx context.Context, config farm.Config, compiler sandbox.Compiler, log *slog.Logger) (*Service, error) {
	switch {
	case config.QueueDepth < 1 || config.RequestMiB < 1 || config.StorageMiB < 1 || config.Timeout <= 0:
		return nil, errors.New("the limits must be positive")
	case config.Workers < 1 && (config.NATS == "" || config.Listen == ""):
		return nil, errors.New("without a worker nothing would compile")
	}
	s := &Service{config: config, log: log, compiler: compiler, metrics: newMetrics()}
	var listener net.Listener
	tokens, err := readTokens(config.TokenFile)
	if err == nil && config.Listen != "" {
		listener, err = s.listen(len(tokens) > 0)
	}
	if err != nil {
		return nil, err
	}
	if s.queue, err = openQueue(ctx, config, log); err != nil {
		if listener != nil {
			_ = listener.Close()
		}
		return nil, err
	}
	var work context.Context
	work, s.stopWork = context.WithCancel(context.Background())
	for range config.Workers {
		s.working.Go(func() { s.work(work) })
	}
	if listener != nil {
		s.server = &http.Server{
			Handler: newAPI(s, tokens), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: farm.MaxWait + 2*time.Minute,
			IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		}
		go s.server.Serve(listener) //nolint:errcheck // it returns when Stop closes the listener
	}
	log.Info("ready", "url", s.URL, "workers", config.Workers, "compiler", config.Compiler)
	return s, nil
}

// Stop answers the requests in hand, if that takes no longer than one build may, and releases everything.
func (s *Service) Stop() {
	if s.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), s.config.Timeout)
		defer cancel()
		if s.server.Shutdown(ctx) != nil {
			_ = s.server.Close()
		}
	}
	s.stopWork()
	s.working.Wait()
	s.queue.close()
}

func readTokens(file string) ([]string, error) {
	if file == "" {
		return strings.Fields(os.Getenv(farm.TokenVariable)), nil
	}
	text, err := os.ReadFile(file)
	tokens := strings.Fields(strings.TrimPrefix(string(text), "\ufeff"))
	if len(tokens) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s holds no token", file))
	}
	return tokens, nil
}

func (s *Service) listen(hasToken bool) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", s.config.Listen)
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() && !hasToken {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs a token: set %s or give --token-file", s.config.Listen, farm.TokenVariable)
	}
	var certificates []tls.Certificate
	if s.config.TLSCert != "" || s.config.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.config.TLSCert, s.config.TLSKey)
		if err != nil {
			return nil, err
		}
		certificates = append(certificates, certificate)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	if certificates != nil {
		s.URL = "https://" + listener.Addr().String()
		return tls.NewListener(listener, &tls.Config{Certificates: certificates}), nil
	}
	if !address.IP.IsLoopback() {
		s.log.Warn("tokens and sources cross the network unencrypted; give --tls-cert and --tls-key")
	}
	s.URL = "http://" + listener.Addr().String()
	return listener, nil
}
