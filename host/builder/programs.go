package builder

import (
	"bytes"
	"crypto/sha256"

	"clhost/abi"
	"clhost/abi/bytestream"
	"clhost/host/cache"
	"clhost/host/sandbox"
)

// A cached program is filed under its compiler and request. It lists each path
// that the build asked for with a hash of the answer, "no such file" included,
// and holds as long as all the answers stay the same.

type dependency struct {
	path string
	// hash is empty for a file that was not served.
	hash []byte
}

func programKey(request *abi.Request) cache.Key {
	return sha256.Sum256(append(request.Encode(), sandbox.CompilerID()...))
}

func contentHash(content []byte, served bool) []byte {
	if !served {
		return nil
	}
	sum := sha256.Sum256(content)
	return sum[:]
}

// recording returns include, adding each of its answers to dependencies.
func recording(include sandbox.Include, dependencies *[]dependency) sandbox.Include {
	return func(path string) ([]byte, bool) {
		content, served := include(path)
		*dependencies = append(*dependencies, dependency{path, contentHash(content, served)})
		return content, served
	}
}

func storeProgram(store *cache.Store, key cache.Key, dependencies []dependency, reply *abi.Reply) {
	var w bytestream.Writer
	w.Uint(uint64(len(dependencies)))
	for _, d := range dependencies {
		w.String(d.path)
		w.Bytes(d.hash)
	}
	store.Put(key, append(w, reply.Encode()...))
}

// loadProgram returns nil on a miss.
func loadProgram(store *cache.Store, key cache.Key, include sandbox.Include) *abi.Reply {
	entry, _ := store.Get(key)
	r := &bytestream.Reader{Rest: entry}
	for _, d := range bytestream.List(r, func() dependency { return dependency{r.Text(), r.Bytes()} }) {
		if !bytes.Equal(d.hash, contentHash(include(d.path))) {
			return nil
		}
	}
	reply, _ := abi.DecodeReply(r.Rest)
	return reply
}
