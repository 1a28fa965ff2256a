package service

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"clhost/host/farm"
)

// requestsInMemory is how many requests of the largest size a server holds at once.
const requestsInMemory = 32

type api struct {
	*Service
	// tokens holds hashes, so that looking one up takes no telling time.
	tokens          map[[sha256.Size]byte]bool
	requests, bytes *semaphore.Weighted
	inFlight        singleflight.Group
}

// handler answers for the holder of a token, which is empty on a farm without any.
type handler func(w http.ResponseWriter, r *http.Request, token string) error

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func (r *refusal) Unwrap() error { return r.error }

func newAPI(s *Service, tokens []string) http.Handler {
	a := &api{
		Service: s, tokens: map[[sha256.Size]byte]bool{},
		requests: semaphore.NewWeighted(int64(s.config.QueueDepth)),
		bytes:    semaphore.NewWeighted(requestsInMemory * s.config.RequestMiB << 20),
	}
	for _, token := range tokens {
		a.tokens[sha256.Sum256([]byte(token))] = true
	}
	metrics := promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", a.health)
	mux.Handle("GET /metrics", a.guard(func(w http.ResponseWriter, r *http.Request, _ string) error {
		metrics.ServeHTTP(w, r)
		return nil
	}))
	mux.Handle("POST /v1/compile", a.guard(a.admit(a.compile)))
	mux.Handle("POST "+farm.JobsPath, a.guard(a.admit(a.job)))
	mux.Handle("GET /v1/results/{id}", a.guard(a.stored))
	mux.Handle("GET /v1/results/{id}/{part}", a.guard(a.stored))
	return promhttp.InstrumentHandlerCounter(s.metrics.requests, http.NewCrossOriginProtection().Handler(mux))
}

func (a *api) health(w http.ResponseWriter, r *http.Request) {
	if err := call(r.Context(), func(ctx context.Context) error {
		_, err := a.queue.js.Stream(ctx, streamName)
		return err
	}); err != nil {
		writeJSON(w, http.StatusServiceUnavailable, farm.Problem{Error: "the queue is unreachable"})
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// guard checks the token and reports next's error.
func (a *api) guard(next handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(farm.CompilerHeader, a.config.Compiler)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		token, err := a.authenticate(r)
		if err == nil {
			err = next(w, r, token)
		}
		if err == nil {
			return
		}
		status := http.StatusServiceUnavailable
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the request exceeds the size limit of %d MiB", a.config.RequestMiB)
		} else if _, full := errors.AsType[*fullError](err); full {
			status = http.StatusTooManyRequests
			w.Header().Set("Retry-After", "1")
		} else if refused, ok := errors.AsType[*refusal](err); ok {
			status = refused.status
		}
		a.log.Info("refused", "path", r.URL.Path, "from", r.RemoteAddr, "status", status, "error", err)
		writeJSON(w, status, farm.Problem{Error: err.Error()})
	})
}

func (a *api) authenticate(r *http.Request) (string, error) {
	if len(a.tokens) == 0 {
		// A web page can point a name of its own at loopback.
		if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return "", &refusal{http.StatusForbidden, errors.New("a farm without a token answers only to localhost")}
		}
		return "", nil
	}
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !a.tokens[sha256.Sum256([]byte(token))] {
		return "", &refusal{http.StatusUnauthorized, errors.New("a valid token is needed, as Authorization: Bearer TOKEN")}
	}
	return token, nil
}

// admit bounds the size and the number of requests before anything is read.
func (a *api) admit(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request, token string) error {
		limit := a.config.RequestMiB << 20
		if r.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		if r.ContentLength >= 0 {
			limit = r.ContentLength
		}
		if !a.requests.TryAcquire(1) {
			return queueFull(a.config)
		}
		defer a.requests.Release(1)
		if !a.bytes.TryAcquire(limit) {
			return &fullError{fmt.Sprintf("limit of %d MiB of waiting requests", requestsInMemory*a.config.RequestMiB)}
		}
		defer a.bytes.Release(limit)
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		return next(w, r, token)
	}
}

// answer is a result with its public name.
type answer struct {
	*farm.Result
	id     string
	cached bool
}

func (a answer) status() int {
	return [...]int{farm.Answered: http.StatusOK, farm.OverLimit: http.StatusUnprocessableEntity, farm.Crashed: http.StatusInternalServerError}[a.Outcome]
}

// storageKey keeps each token's jobs apart, so that not even a cache hit tells of another's source.
func storageKey(token, id string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(id))
	return hex.EncodeToString(mac.Sum(nil))
}

func (a *api) run(ctx context.Context, token string, job []byte) (answer, error) {
	sum := sha256.Sum256(append(job, a.config.Compiler...))
	id := hex.EncodeToString(sum[:])
	key := storageKey(token, id)
	// The wait outlives a client that leaves: others may share it, and its memory stays counted.
	shared, err, _ := a.inFlight.Do(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farm.MaxWait)
		defer cancel()
		a.metrics.waiting.Inc()
		defer a.metrics.waiting.Dec()
		result, cached, err := a.queue.await(ctx, key, job)
		if cached {
			a.metrics.cacheHits.Inc()
		}
		return answer{result, id, cached}, err
	})
	return shared.(answer), err
}

// job serves clhost's own client.
func (a *api) job(w http.ResponseWriter, r *http.Request, token string) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if _, err := farm.DecodeJob(body); err != nil {
		return badRequest(err)
	}
	answer, err := a.run(r.Context(), token, body)
	if err != nil {
		return err
	}
	writeBody(w, answer.status(), farm.ResultType, answer.Encode())
	return nil
}

// compile serves a form, with one job per device.
func (a *api) compile(w http.ResponseWriter, r *http.Request, token string) error {
	jobs, err := readForm(r)
	if err != nil {
		return err
	}
	answers := make([]answer, len(jobs))
	var group errgroup.Group
	group.SetLimit(devicesAtOnce)
	for i, job := range jobs {
		group.Go(func() (err error) {
			answers[i], err = a.run(r.Context(), token, job.Encode())
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var response struct {
		Error   string   `json:"error,omitempty"`
		Results []report `json:"results"`
	}
	status := http.StatusOK
	for i, answer := range answers {
		response.Results = append(response.Results, newReport(answer, jobs[i].Request.Device))
		if status = max(status, answer.status()); answer.Outcome != farm.Answered {
			response.Error = cmp.Or(response.Error, answer.Reply.Diagnostics[0].Message)
		}
	}
	writeJSON(w, status, response)
	return nil
}

func (a *api) stored(w http.ResponseWriter, r *http.Request, token string) error {
	id := r.PathValue("id")
	result := a.queue.result(r.Context(), storageKey(token, id))
	if result == nil {
		return &refusal{http.StatusNotFound, errors.New("no such result; it may have expired")}
	}
	switch part := r.PathValue("part"); {
	case part == "":
		writeJSON(w, http.StatusOK, newReport(answer{result, id, true}, ""))
	case part == "binary" && len(result.Reply.Binary) > 0:
		writeBody(w, http.StatusOK, "application/octet-stream", result.Reply.Binary)
	case part == "spirv" && len(result.Reply.SPIRV) > 0:
		writeBody(w, http.StatusOK, "application/octet-stream", result.Reply.SPIRV)
	default:
		return &refusal{http.StatusNotFound, errors.New("the result has no such part")}
	}
	return nil
}

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, _ := json.Marshal(value) // plain data
	writeBody(w, status, "application/json", append(body, '\n'))
}
