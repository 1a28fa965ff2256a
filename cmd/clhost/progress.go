package main

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// progress prints the jobs' logs whole, and below them, on a terminal, a bar.
type progress struct {
	mu          sync.Mutex
	done, total int
	showBar     bool
}

func newProgress(total int) *progress {
	p := &progress{total: total, showBar: total > 1 && term.IsTerminal(int(os.Stderr.Fd()))}
	p.print("")
	return p
}

func (p *progress) advance(log string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	p.print(log)
}

const (
	eraseLine = "\r\x1b[K"
	barWidth  = 40
)

func (p *progress) print(log string) {
	if p.showBar {
		log = fmt.Sprintf("%s%s[%-*s] %d/%d", eraseLine, log, barWidth, strings.Repeat("=", barWidth*p.done/p.total), p.done, p.total)
	}
	fmt.Fprint(os.Stderr, log)
}

func (p *progress) finish() {
	if p.showBar {
		fmt.Fprint(os.Stderr, eraseLine)
	}
}
