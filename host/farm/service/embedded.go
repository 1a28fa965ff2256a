package service

import (
	"errors"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startEmbedded runs a NATS server that has no port. Without dataDir, its data lasts until stop.
func startEmbedded(dataDir string) (embedded *server.Server, stop func(), err error) {
	var temporary string
	if dataDir == "" {
		temporary, err = os.MkdirTemp("", "clhost-farm-")
		dataDir = temporary
	} else {
		err = os.MkdirAll(dataDir, 0o700)
	}
	if err != nil {
		return nil, nil, err
	}
	embedded, err = server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: dataDir})
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(temporary))
	}
	stop = func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
		_ = os.RemoveAll(temporary)
	}
	embedded.Start()
	if !embedded.ReadyForConnections(30*time.Second) || !embedded.JetStreamEnabled() {
		stop()
		return nil, nil, errors.New("the embedded NATS server cannot start in " + dataDir)
	}
	return embedded, stop, nil
}
