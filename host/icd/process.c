// Keeps the Go runtime from disturbing the process that loads it. docs/api.md gives
// the reasons.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "icd.h"
#include "_cgo_export.h"

static bool forked;
static __thread bool thread_ready;

static void block_signals(sigset_t *previous) {
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, previous);
}

// Go gives a thread that lacks one an alternate signal stack of 32 KB, and sends the
// application's handlers there. That is too little for handlers that nest.
enum { SIGNAL_STACK_SIZE = 256 << 10 };
static pthread_key_t signal_stack_key;

static void provide_signal_stack(void) {
	stack_t stack;
	if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
	stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
	if (stack.ss_sp != NULL && pthread_setspecific(signal_stack_key, stack.ss_sp) == 0) sigaltstack(&stack, NULL);
}

static void free_signal_stack(void *memory) {
	sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	free(memory);
}

bool clhost_enter(void) {
	if (forked) return false;
	if (!thread_ready) {
		// Restoring the mask also undoes what Go unblocks in a thread that it adopts.
		sigset_t mask;
		block_signals(&mask);
		provide_signal_stack();
		clhost_grow_stack();
		pthread_sigmask(SIG_SETMASK, &mask, NULL);
		thread_ready = true;
	}
	return true;
}

void clhost_adopt_handlers(void) {
	static const int unblockable[] = {SIGPROF, SIGCHLD};
	for (size_t i = 0; i < sizeof unblockable / sizeof *unblockable; i++) {
		struct sigaction action;
		sigaction(unblockable[i], NULL, &action);
		if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && !(action.sa_flags & SA_ONSTACK)) {
			action.sa_flags |= SA_ONSTACK;
			sigaction(unblockable[i], &action, NULL);
		}
	}
}

// The signals whose handlers Go replaces when it starts as a library.
static struct {
	int number;
	bool fault;
	struct sigaction action;
} taken[] = {{SIGSEGV, true}, {SIGBUS, true}, {SIGFPE, true}, {SIGPIPE, false}, {SIGURG, false}};

static sigset_t loader_mask;

static void after_fork(void) {
	forked = true;
	clhost_handle_bytes = 0;
}

// Go starts from a constructor without priority. This one runs before it, so that
// Go's threads inherit a mask that leaves the application's signals to its own.
__attribute__((constructor(101))) static void before_go(void) {
	for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) sigaction(taken[i].number, NULL, &taken[i].action);
	block_signals(&loader_mask);
}

// The linker puts C objects after Go's, so this runs once Go has started. Go keeps
// a fault handler only where the application has none.
__attribute__((constructor)) static void after_go(void) {
	pthread_atfork(NULL, NULL, after_fork);
	pthread_key_create(&signal_stack_key, free_signal_stack);
	for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) {
		if (!taken[i].fault || taken[i].action.sa_handler != SIG_DFL) sigaction(taken[i].number, &taken[i].action, NULL);
	}
	pthread_sigmask(SIG_SETMASK, &loader_mask, NULL);
}
