package timing

import "clhost/gpu/device"

// What commands cost, in cycles.
const (
	commandCycles = 16
	// walkerCycles is for fetching a walker's descriptor and then its payload. Earlier launches run meanwhile.
	walkerCycles = 2 * (l3Latency + llcLatency)
	// A stall costs drainCycles once the last thread has ended, and stallCycles if none was running.
	drainCycles, stallCycles = 400, 100
)

// Model is one chip's state from batch to batch. One goroutine at a time may use it.
type Model struct {
	chip
	clock     *Clock
	memory    memory
	subslices []subslice
	threads   []thread
	idle      []*thread
	queue     queue
	lines     [1 << 9]uint64 // of the access in hand

	now      uint64
	launches []*Launch // that have begun since the last stall
	overhead uint64    // cycles outside launches, since they were last taken
}

// New returns the model of a device's simulated chip, which moves a clock on as it works.
func New(d *device.Device, clock *Clock) *Model {
	m := &Model{chip: chipOf(d), clock: clock}
	m.memory.init(&m.chip)
	for range m.Subslices() {
		m.subslices = append(m.subslices, subslice{
			units:    make([]executionUnit, m.EUsPerSubslice),
			textures: newCache(samplerCacheBytes), code: newCache(CodeCacheBytes),
			slots: m.EUsPerSubslice * m.threadsPerEU, localBytes: localPerSubslice, barriers: device.SubsliceBarriers,
		})
	}
	m.threads = make([]thread, m.EUs()*m.threadsPerEU)
	m.queue = newQueue(len(m.threads))
	for i := range m.threads {
		m.threads[i].index = i
		m.idle = append(m.idle, &m.threads[i])
	}
	return m
}

// Pass lets cycles go by in which no thread runs. While launches are in flight they hide it.
func (m *Model) Pass(cycles uint64) {
	if len(m.launches) == 0 {
		m.now += cycles
		m.overhead += cycles
		m.clock.now.Add(cycles)
	}
}

// Command charges for reading a command.
func (m *Model) Command() { m.Pass(commandCycles) }

// TakeOverhead returns the cycles that have passed outside launches since it was last called.
func (m *Model) TakeOverhead() (cycles uint64) {
	cycles, m.overhead = m.overhead, 0
	return cycles
}

// Partition divides the L3, which loses its lines if that is a change.
func (m *Model) Partition(p Partitions) {
	if p != m.memory.partitions {
		m.FlushData()
		m.memory.partition(&m.chip, p)
	}
}

// FlushData writes the L3's changed lines back, and drops all of its data.
func (m *Model) FlushData() { m.Pass(m.memory.flush(&m.chip)) }

// InvalidateTextures drops the samplers' lines, in their own caches and in the L3.
func (m *Model) InvalidateTextures() {
	m.memory.textures.invalidate()
	for i := range m.subslices {
		m.subslices[i].textures.invalidate()
	}
}

// InvalidateCode drops instructions, in the subslices' caches and in the L3.
func (m *Model) InvalidateCode() {
	m.memory.code.invalidate()
	for i := range m.subslices {
		m.subslices[i].code.invalidate()
	}
}

// Begin starts a launch, which overlaps those since the last stall.
func (m *Model) Begin() *Launch {
	l := &Launch{model: m, begun: m.now, Start: m.now + walkerCycles}
	if n := len(m.launches); n > 0 {
		// Its state was fetched while the last launch waited for room.
		l.Start = max(m.now, m.launches[n-1].Start+walkerCycles)
	}
	l.End = l.Start
	m.launches = append(m.launches, l)
	return l
}

// Stall runs the launches in flight to their ends, and completes their figures.
func (m *Model) Stall() {
	if len(m.launches) == 0 {
		m.Pass(stallCycles)
		return
	}
	for !m.queue.isEmpty() {
		m.step()
	}
	begun := m.launches[0].begun
	origin := m.clock.Now() - begun
	var played, untraced uint64
	for _, l := range m.launches {
		l.Cycles = max(l.End, begun+played) - (begun + played)
		played += l.Cycles
		l.Start += origin + untraced
		l.End += origin + untraced
		rest := l.extrapolate()
		l.Cycles += rest
		l.End += rest
		untraced += rest
	}
	m.now = begun + played
	m.clock.now.Add(played + untraced)
	clear(m.launches)
	m.launches = m.launches[:0]
	m.Pass(drainCycles)
}
