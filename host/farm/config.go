package farm

import (
	"runtime"
	"time"

	"clhost/host/sandbox"
)

// TokenVariable names the environment variable that holds a farm's token.
const TokenVariable = "CLHOST_FARM_TOKEN"

// Config sets up one process of a farm.
type Config struct {
	// Compiler is the ID of the compiler that the farm runs.
	Compiler string

	// Listen is the HTTP API's address. A process without one only works.
	Listen          string
	TokenFile       string
	TLSCert, TLSKey string

	// NATS is the URL of a cluster. Without one, a private server is embedded and keeps its data in DataDir.
	NATS            string
	NATSCredentials string
	DataDir         string
	// Replicas is the number of copies of each stream; 0 means three in a cluster.
	Replicas int

	Workers    int
	Timeout    time.Duration
	MemoryMiB  uint64
	RequestMiB int64
	StorageMiB int64
	QueueDepth int
	// Lease is how long a silent worker keeps its job.
	Lease time.Duration
}

// DefaultConfig returns the settings of a farm with no flags, less its address.
func DefaultConfig() Config {
	return Config{
		Workers: runtime.GOMAXPROCS(0), Timeout: time.Minute, MemoryMiB: sandbox.DefaultMemoryBytes >> 20,
		RequestMiB: 32, StorageMiB: 1024, QueueDepth: 1024, Lease: 15 * time.Second,
	}
}
