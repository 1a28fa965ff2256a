package isel

import (
	"slices"

	"clhost/compiler-wasm/gen/flow"
	"clhost/compiler-wasm/gen/mach"
)

// A relay is where lanes wait, at the next island, on their way to a position.
type relay struct {
	to    int32
	label mach.Label
}

// stopFor is where lanes bound for a later position go first.
func (s *Selector) stopFor(to int32) mach.Label {
	if island := s.flow.IslandAfter(s.position); island == flow.None || island >= to {
		return entryOf(to)
	}
	at := slices.IndexFunc(s.relays, func(r relay) bool { return r.to == to })
	if at < 0 {
		at, s.relays = len(s.relays), append(s.relays, relay{to, s.p.NewLabel()})
	}
	return s.relays[at].label
}

// island sets the running lanes aside, sends each relay's on, and takes the former up again.
func (s *Selector) island() {
	if len(s.relays) == 0 {
		return
	}
	relays := append(s.relays, relay{label: s.p.NewLabel()})
	s.relays = nil
	s.join(relays[0].label)
	s.park(relays[0].label, relays[len(relays)-1].label, nil)
	for k, r := range relays {
		s.mark(r.label)
		if k+1 < len(relays) {
			s.join(relays[k+1].label)
			s.park(relays[k+1].label, s.stopFor(r.to), nil)
		}
	}
}
