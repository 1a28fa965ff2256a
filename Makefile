# make              bin/clhost, bin/libclhost.so and bin/compiler.wasm
# make wasm         only what Go tests embed

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

# TAGS=wasmtime adds the second engine.
TAGS ?=
GO_BUILD = go build -buildvcs=false -tags '$(TAGS)'

ARCHIVE := compiler-wasm/library/data/builtins.bin
WASM := host/sandbox/module/compiler.wasm

sources = $(shell find $(1) -name '*.go' ! -name '*_test.go')
COMPILER_SOURCES := $(call sources,abi compiler-wasm gpu/isa gpu/device) go.mod

.PHONY: all wasm clean FORCE
all: bin/clhost $(if $(wildcard cmd/libclhost/*.go),bin/libclhost.so) bin/compiler.wasm
wasm: $(WASM)

$(ARCHIVE): $(COMPILER_SOURCES) $(wildcard builtins/*)
	go run ./compiler-wasm/library/mklibrary
	@touch $@

.build/linked.wasm: $(COMPILER_SOURCES) $(if $(wildcard compiler-wasm/library/mklibrary/*.go),$(ARCHIVE))
	GOOS=wasip1 GOARCH=wasm go build -buildvcs=false -trimpath -buildmode=c-shared -o $@ ./compiler-wasm/cmd/compiler

$(WASM): .build/linked.wasm $(call sources,host/sandbox/postlink host/sandbox/wasm host/sandbox/wasi)
	go run ./host/sandbox/postlink $< $@

bin/compiler.wasm: $(WASM)
	install -D -m 644 $< $@

# Go knows best whether these are up to date.
bin/clhost: $(WASM) FORCE
	$(GO_BUILD) -o $@ ./cmd/clhost

bin/libclhost.so: $(WASM) FORCE
	$(GO_BUILD) -buildmode=c-shared -o $@ ./cmd/libclhost

clean:
	rm -rf bin dist .build $(ARCHIVE) $(WASM)
