package cl

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// svmHeap holds a context's shared virtual memory, where the GPU's addresses are the CPU's.
type svmHeap struct {
	mu     sync.RWMutex
	blocks []storage // by address
}

func (h *svmHeap) search(address uint64) (int, bool) {
	return slices.BinarySearchFunc(h.blocks, address, func(b storage, address uint64) int {
		return cmp.Compare(addressOf(b.data), address)
	})
}

// findSVM returns the shared memory from an address to the end of its block.
func (c *Context) findSVM(address uint64) (storage, bool) {
	c.svm.mu.RLock()
	defer c.svm.mu.RUnlock()
	i, exact := c.svm.search(address)
	if !exact {
		i--
	}
	if i < 0 {
		return storage{}, false
	}
	block := c.svm.blocks[i]
	offset, size := address-addressOf(block.data), uint64(len(block.data))
	if offset > size {
		return storage{}, false
	}
	return block.slice(offset, size-offset), true
}

// SVMAlloc is clSVMAlloc. It returns nil on any failure.
func (c *Context) SVMAlloc(flags, size uint64, alignment uint32) []byte {
	if !c.device.gpu.SVM || flags&^deviceAccessFlags != 0 || !validMemFlags(flags) ||
		size == 0 || size > c.device.gpu.MaxAlloc || bits.OnesCount32(alignment) > 1 || alignment > pageSize {
		return nil
	}
	block, err := c.allocateShared(size)
	if err != nil {
		return nil
	}
	c.svm.mu.Lock()
	defer c.svm.mu.Unlock()
	i, _ := c.svm.search(addressOf(block.data))
	c.svm.blocks = slices.Insert(c.svm.blocks, i, block)
	return block.data
}

// SVMFree is clSVMFree. The memory stays until the commands that use it have ended.
func (c *Context) SVMFree(memory []byte) { c.freeSVM(addressOf(memory)) }

func (c *Context) freeSVM(address uint64) {
	c.svm.mu.Lock()
	defer c.svm.mu.Unlock()
	if i, ok := c.svm.search(address); ok {
		c.svm.blocks[i].allocation.drop()
		c.svm.blocks = slices.Delete(c.svm.blocks, i, i+1)
	}
}

// eachSVM lists every block, since a kernel may reach any through pointers in memory.
func (c *Context) eachSVM(use func(*allocation)) {
	c.svm.mu.RLock()
	defer c.svm.mu.RUnlock()
	for _, block := range c.svm.blocks {
		use(block.allocation)
	}
}

// enqueueSVM enqueues a command on some ranges of memory, shared or the application's own.
func (q *Queue) enqueueSVM(command uint32, waits []*Event, blocking bool, run func(), ranges ...[]byte) (*Event, error) {
	if !q.device.gpu.SVM {
		return nil, INVALID_OPERATION
	}
	var uses []*counted
	for _, memory := range ranges {
		if svm, ok := q.context.findSVM(addressOf(memory)); ok && len(svm.data) > 0 {
			if len(memory) > len(svm.data) {
				return nil, INVALID_VALUE
			}
			uses = append(uses, &svm.allocation.counted)
		}
	}
	return q.enqueue(command, waits, blocking, run, uses...)
}

// EnqueueSVMFree is clEnqueueSVMFree.
func (q *Queue) EnqueueSVMFree(pointers []uint64, free func([]uint64), waits []*Event) (*Event, error) {
	pointers = slices.Clone(pointers)
	return q.enqueueSVM(COMMAND_SVM_FREE, waits, false, func() {
		if free != nil {
			free(pointers)
			return
		}
		for _, p := range pointers {
			q.context.freeSVM(p)
		}
	})
}

// EnqueueSVMMemcpy is clEnqueueSVMMemcpy.
func (q *Queue) EnqueueSVMMemcpy(blocking bool, to, from []byte, size uint64, waits []*Event) (*Event, error) {
	if size > uint64(min(len(to), len(from))) || to == nil || from == nil {
		return nil, INVALID_VALUE
	}
	to, from = to[:size], from[:size]
	if a, b := addressOf(to), addressOf(from); max(a, b)-min(a, b) < size {
		return nil, MEM_COPY_OVERLAP
	}
	return q.enqueueSVM(COMMAND_SVM_MEMCPY, waits, blocking, func() { copy(to, from) }, to, from)
}

// EnqueueSVMMemFill is clEnqueueSVMMemFill.
func (q *Queue) EnqueueSVMMemFill(memory, pattern []byte, patternSize, size uint64, waits []*Event) (*Event, error) {
	pattern, err := fillPattern(pattern, patternSize, addressOf(memory), size)
	if err != nil || memory == nil || size > uint64(len(memory)) {
		return nil, INVALID_VALUE
	}
	return q.enqueueSVM(COMMAND_SVM_MEMFILL, waits, false, fillLine(memory[:size], pattern), memory[:size])
}

// EnqueueSVMMap is clEnqueueSVMMap.
func (q *Queue) EnqueueSVMMap(blocking bool, flags uint64, memory []byte, size uint64, waits []*Event) (*Event, error) {
	if size == 0 || size > uint64(len(memory)) || checkMapFlags(flags) != nil {
		return nil, INVALID_VALUE
	}
	return q.enqueueSVM(COMMAND_SVM_MAP, waits, blocking, nil, memory[:size])
}

// EnqueueSVMUnmap is clEnqueueSVMUnmap.
func (q *Queue) EnqueueSVMUnmap(memory []byte, waits []*Event) (*Event, error) {
	if memory == nil {
		return nil, INVALID_VALUE
	}
	return q.enqueueSVM(COMMAND_SVM_UNMAP, waits, false, nil)
}

// EnqueueSVMMigrateMem is clEnqueueSVMMigrateMem; sizes may be nil.
func (q *Queue) EnqueueSVMMigrateMem(pointers, sizes []uint64, flags uint64, waits []*Event) (*Event, error) {
	if len(pointers) == 0 || flags&^migrationFlags != 0 {
		return nil, INVALID_VALUE
	}
	for i, p := range pointers {
		if svm, ok := q.context.findSVM(p); !ok || i < len(sizes) && sizes[i] > uint64(len(svm.data)) {
			return nil, INVALID_VALUE
		}
	}
	return q.enqueueSVM(COMMAND_SVM_MIGRATE_MEM, waits, false, nil)
}
