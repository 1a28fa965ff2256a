package service

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"clhost/abi"
	"clhost/host/farm"
	"clhost/host/sandbox"
)

const (
	// maxAttempts is how many workers a job may take down, or lose, before it is answered with a failure.
	maxAttempts = 5
	// pollTime is how long a request for a job stands; it dies with the NATS node that holds it.
	pollTime   = 2 * time.Second
	retryPause = 250 * time.Millisecond
	maxMissing = 10_000
)

// work takes one job after another until ctx ends.
func (s *Service) work(ctx context.Context) {
	for ctx.Err() == nil {
		poll, cancel := context.WithTimeout(ctx, pollTime)
		message, err := s.queue.consumer.Next(jetstream.FetchContext(poll))
		if err != nil && poll.Err() == nil && !errors.Is(err, nats.ErrTimeout) {
			s.log.Warn("fetching a job", "error", err)
			time.Sleep(retryPause)
		}
		cancel()
		if err != nil {
			continue
		}
		if err := s.handle(message); err != nil {
			s.log.Warn("giving a job back", "key", keyOf(message), "error", err)
			_ = message.NakWithDelay(s.config.Lease / 4) // or else its lease runs out
		}
	}
}

func (s *Service) handle(message jetstream.Msg) error {
	ctx, finish := context.WithCancel(context.Background())
	defer finish()
	go s.keepLease(ctx, message)
	metadata, err := message.Metadata()
	if err != nil {
		return err
	}
	key := keyOf(message)
	// A job can be queued again, or redelivered, just as it is answered.
	result := s.queue.result(ctx, key)
	if result == nil {
		if result, err = s.attempt(ctx, key, metadata.NumDelivered); err != nil {
			return err
		}
		s.metrics.builds.WithLabelValues(result.Outcome.String()).Observe(result.Duration.Seconds())
		s.log.Debug("built", "key", key, "outcome", result.Outcome, "duration", result.Duration)
		if err := put(ctx, s.queue.results, key, result.Encode()); err != nil && metadata.NumDelivered <= maxAttempts {
			return err
		}
	}
	s.queue.announce(key, result.Encode())
	_ = call(ctx, func(ctx context.Context) error { return s.queue.sources.Delete(ctx, key) }) // or else it expires
	return message.Ack()
}

func (s *Service) keepLease(ctx context.Context, message jetstream.Msg) {
	for {
		select {
		case <-time.After(s.config.Lease / 3):
			_ = message.InProgress() // at worst the job runs twice
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) attempt(ctx context.Context, key string, number uint64) (*farm.Result, error) {
	if number > maxAttempts {
		reply := abi.Failure(fmt.Sprintf("the farm gave up on this job after %d attempts", maxAttempts))
		return &farm.Result{Outcome: farm.Crashed, Reply: reply, Finished: time.Now()}, nil
	}
	source, err := get(ctx, s.queue.sources, key)
	if err != nil {
		return nil, err
	}
	job, err := farm.DecodeJob(source)
	if err != nil {
		return nil, err
	}
	return s.build(ctx, job), nil
}

// build serves the compiler the job's own files and nothing else.
func (s *Service) build(ctx context.Context, job *farm.Job) *farm.Result {
	files := make(map[string][]byte, len(job.Files))
	for _, file := range job.Files {
		files[farm.FileKey(file.Name)] = file.Data
	}
	result := &farm.Result{}
	include := func(name string) ([]byte, bool) {
		data, found := files[farm.FileKey(name)]
		if !found {
			// The client may know better, where ".." follows a link; curl's user does not care.
			if len(result.Missing) < maxMissing {
				result.Missing = append(result.Missing, name)
			}
			data, found = files[path.Clean(name)]
		}
		return data, found
	}
	start := time.Now()
	reply, err := s.compiler.Compile(ctx, job.Request, include)
	result.Reply, result.Finished, result.Duration = reply, time.Now(), time.Since(start)
	if limit := s.config.StorageMiB / 8; err == nil && int64(len(reply.Encode())) > limit<<20 && limit > 0 {
		err = &sandbox.LimitError{Limit: "result size", Value: fmt.Sprint(limit, " MiB")}
	}
	if err != nil {
		result.Reply, result.Outcome = abi.Failure(err.Error()), farm.Crashed
		if _, over := errors.AsType[*sandbox.LimitError](err); over {
			result.Outcome = farm.OverLimit
		}
	}
	return result
}
