package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"clhost/host/farm"
)

// A job is known everywhere by one key. Its source and its result are objects
// of that name, and the queue holds an empty message whose subject ends in it.
// The queue takes one message per subject, so equal jobs in flight run once.
// Subjects also name the compiler, so each version has its own workers.
const (
	streamName    = "CLHOST_JOBS_1"
	jobSubjects   = "clhost.1.job."
	doneSubjects  = "clhost.1.done."
	sourcesBucket = "clhost_sources_1"
	resultsBucket = "clhost_results_1"

	sourceLifetime = time.Hour
	resultLifetime = 7 * 24 * time.Hour
	// failureLifetime is how long a crash or an exceeded limit stands, which another try might avoid.
	failureLifetime = time.Minute
	// callTimeout bounds one exchange with NATS; a leader may be gone.
	callTimeout = 5 * time.Second
	// setupTimeout allows a new cluster to elect its leaders.
	setupTimeout = 30 * time.Second
)

type queue struct {
	config           farm.Config
	connection       *nats.Conn
	js               jetstream.JetStream
	consumer         jetstream.Consumer
	sources, results jetstream.ObjectStore
	stopEmbedded     func()
}

func openQueue(ctx context.Context, config farm.Config, log *slog.Logger) (*queue, error) {
	q := &queue{config: config, stopEmbedded: func() {}}
	options := []nats.Option{
		nats.Name("clhost"), nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }),
		nats.ReconnectHandler(func(c *nats.Conn) { log.Info("reconnected to NATS", "url", c.ConnectedUrlRedacted()) }),
	}
	if config.NATSCredentials != "" {
		options = append(options, nats.UserCredentials(config.NATSCredentials))
	}
	if config.NATS == "" {
		embedded, stop, err := startEmbedded(config.DataDir)
		if err != nil {
			return nil, err
		}
		options, q.stopEmbedded = append(options, nats.InProcessServer(embedded)), stop
	}
	var err error
	if q.connection, err = nats.Connect(config.NATS, options...); err == nil {
		q.js, err = jetstream.New(q.connection)
	}
	if err == nil {
		err = q.setUp(ctx, log)
	}
	if err != nil {
		q.close()
		return nil, fmt.Errorf("NATS: %w", err)
	}
	return q, nil
}

func (q *queue) close() {
	q.connection.Close()
	q.stopEmbedded()
}

// setUp has a server create the streams, and a worker wait for them.
func (q *queue) setUp(ctx context.Context, log *slog.Logger) error {
	serves, giveUp := q.config.Listen != "", time.Now().Add(setupTimeout)
	for {
		var err error
		if serves {
			err = call(ctx, q.create)
		}
		if err == nil {
			err = call(ctx, q.attach)
		}
		if err == nil || ctx.Err() != nil || q.config.NATS == "" || serves && time.Now().After(giveUp) {
			return err
		}
		log.Info("waiting for the farm's streams", "error", err)
		time.Sleep(time.Second)
	}
}

func call(ctx context.Context, exchange func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return exchange(ctx)
}

func (q *queue) create(ctx context.Context) error {
	replicas := q.config.Replicas
	if replicas == 0 && q.connection.ConnectedClusterName() != "" {
		replicas = 3
	}
	half := q.config.StorageMiB << 20 / 2
	for _, bucket := range []jetstream.ObjectStoreConfig{
		{Bucket: sourcesBucket, TTL: sourceLifetime, MaxBytes: half, Replicas: replicas},
		{Bucket: resultsBucket, TTL: resultLifetime, MaxBytes: half, Replicas: replicas},
	} {
		if _, err := q.js.CreateOrUpdateObjectStore(ctx, bucket); err != nil {
			return err
		}
	}
	// A full bucket refuses new objects. Results are a cache, so the oldest should go instead.
	results, err := q.js.Stream(ctx, "OBJ_"+resultsBucket)
	if err != nil {
		return err
	}
	evicting := results.CachedInfo().Config
	evicting.Discard = jetstream.DiscardOld
	if _, err := q.js.UpdateStream(ctx, evicting); err != nil {
		return err
	}
	_, err = q.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{jobSubjects + ">"}, Retention: jetstream.WorkQueuePolicy, Replicas: replicas,
		MaxMsgs: int64(q.config.QueueDepth), MaxAge: sourceLifetime,
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
	})
	return err
}

func (q *queue) attach(ctx context.Context) (err error) {
	if q.sources, err = q.js.ObjectStore(ctx, sourcesBucket); err != nil {
		return err
	}
	if q.results, err = q.js.ObjectStore(ctx, resultsBucket); err != nil {
		return err
	}
	q.consumer, err = q.js.CreateOrUpdateConsumer(ctx, streamName, jetstream.ConsumerConfig{
		Durable: "workers_" + q.config.Compiler, FilterSubject: q.jobSubject("*"), AckWait: q.config.Lease, MaxAckPending: -1,
	})
	return err
}

func (q *queue) jobSubject(key string) string { return jobSubjects + q.config.Compiler + "." + key }

func keyOf(message jetstream.Msg) string {
	return message.Subject()[strings.LastIndexByte(message.Subject(), '.')+1:]
}

func get(ctx context.Context, store jetstream.ObjectStore, key string) (data []byte, err error) {
	err = call(ctx, func(ctx context.Context) error {
		data, err = store.GetBytes(ctx, key)
		return err
	})
	return data, err
}

func put(ctx context.Context, store jetstream.ObjectStore, key string, data []byte) error {
	return call(ctx, func(ctx context.Context) error {
		_, err := store.PutBytes(ctx, key, data)
		return err
	})
}

// result returns nil unless a current result can be read.
func (q *queue) result(ctx context.Context, key string) *farm.Result {
	data, err := get(ctx, q.results, key)
	if err != nil {
		return nil
	}
	result, err := farm.DecodeResult(data)
	if err != nil || result.Outcome != farm.Answered && time.Since(result.Finished) > failureLifetime {
		return nil
	}
	return result
}

// fullError says that the farm has no room for another job now.
type fullError struct{ limit string }

func (e *fullError) Error() string { return "the farm is at its " + e.limit }

func queueFull(config farm.Config) error {
	return &fullError{fmt.Sprintf("queue depth limit of %d jobs", config.QueueDepth)}
}

// enqueue makes sure that a job is queued. Repeating it does no harm.
func (q *queue) enqueue(ctx context.Context, key string, job []byte) error {
	err := call(ctx, func(ctx context.Context) error {
		_, err := q.sources.GetInfo(ctx, key)
		return err
	})
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		err = put(ctx, q.sources, key, job)
	}
	if err == nil {
		err = call(ctx, func(ctx context.Context) error {
			_, err := q.js.Publish(ctx, q.jobSubject(key), nil)
			return err
		})
	}
	// NATS gives all three refusals one code.
	refusal, _ := errors.AsType[*jetstream.APIError](err)
	switch {
	case refusal == nil:
	case strings.Contains(refusal.Description, "maximum messages per subject"):
		return nil
	case strings.Contains(refusal.Description, "maximum messages"):
		return queueFull(q.config)
	case strings.Contains(refusal.Description, "maximum bytes"):
		return &fullError{fmt.Sprintf("storage limit of %d MiB", q.config.StorageMiB)}
	}
	return err
}

// await returns a job's result, and whether it was there already. A worker
// announces each result, but any message can be lost, so it also looks again.
func (q *queue) await(ctx context.Context, key string, job []byte) (result *farm.Result, cached bool, err error) {
	done := make(chan *nats.Msg, 1)
	subscription, err := q.connection.ChanSubscribe(doneSubjects+key, done)
	if err != nil {
		return nil, false, err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // fails only once the connection is closed
	for first := true; ; first = false {
		if result := q.result(ctx, key); result != nil {
			return result, first, nil
		}
		pause := q.config.Lease
		if err = q.enqueue(ctx, key, job); err != nil {
			if _, full := errors.AsType[*fullError](err); full && first {
				return nil, false, err
			}
			pause = time.Second
		}
		select {
		case message := <-done:
			if result, err := farm.DecodeResult(message.Data); err == nil {
				return result, false, nil
			}
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, false, errors.Join(errors.New("no worker answered in time"), err)
		}
	}
}

// announce tells those who wait. A result that fits travels along, which saves them fetching it.
func (q *queue) announce(key string, result []byte) {
	if int64(len(result)) > q.connection.MaxPayload() {
		result = nil
	}
	_ = q.connection.Publish(doneSubjects+key, result) // they look again anyway
}
