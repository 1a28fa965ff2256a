package playground

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSite(t *testing.T) {
	_, err := load(fstest.MapFS{}, nil)
	assert.ErrorContains(t, err, "build it with make")

	page := Site{}
	page.add(indexName, []byte("<p>page"))
	site, err := load(fstest.MapFS{"built/index.html.gz": {Data: page[indexName].gzipped}}, []byte("module"))
	require.NoError(t, err)
	ask := func(method, path string, header ...string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
		if header != nil {
			request.Header.Set(header[0], header[1])
		}
		site.ServeHTTP(response, request)
		return response
	}
	assert.Equal(t, "<p>page", ask("GET", "/").Body.String())
	assert.Equal(t, page[indexName].gzipped, ask("GET", "/", "Accept-Encoding", "gzip, br").Body.Bytes())
	assert.Contains(t, ask("GET", "/catalogue.json").Body.String(), `"compiler.wasm":6`)
	compiler := ask("GET", "/compiler.wasm").Header()
	assert.Equal(t, "application/wasm", compiler.Get("Content-Type"))
	assert.Equal(t, http.StatusNotModified, ask("GET", "/compiler.wasm", "If-None-Match", compiler.Get("ETag")).Code)
	assert.Equal(t, http.StatusNotFound, ask("GET", "/site.go").Code)
	assert.Equal(t, http.StatusMethodNotAllowed, ask("POST", "/").Code)

	dir := filepath.Join(t.TempDir(), "site")
	require.NoError(t, site.Export(dir))
	written, err := os.ReadFile(filepath.Join(dir, compilerName))
	require.NoError(t, err)
	assert.Equal(t, "module", string(written))
	assert.FileExists(t, filepath.Join(dir, "index.html.gz"))
}
