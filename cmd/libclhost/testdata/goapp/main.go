// Command goapp is a Go application that loads the driver, and so has two Go runtimes.
package main

/*
#cgo LDFLAGS: -lOpenCL
#include "../session.h"

static const char *use_driver(void) {
	static char name[16];
	size_t one = 1;
	open_queue();
	OK(clEnqueueNDRangeKernel(queue, make_kernel("nothing"), 1, NULL, &one, NULL, 0, NULL, NULL));
	OK(clFinish(queue));
	OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
	return name;
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"time"
)

var nowhere *int

func main() {
	name := C.GoString(C.use_driver())

	// Collecting beside this loop needs the application's own SIGURG handler.
	go func() {
		for {
		}
	}()
	time.Sleep(time.Millisecond)
	runtime.GC()

	// And this needs its SIGSEGV handler.
	defer func() {
		if recover() != nil {
			fmt.Println(name)
		}
	}()
	*nowhere = 1
}
