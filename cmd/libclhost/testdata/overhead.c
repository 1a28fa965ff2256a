// Prints what the API's calls cost on the loader's first platform: a name and nanoseconds a line.
#include <time.h>

#include "session.h"

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

// MEASURE prints the time of one round in the best of five runs.
#define MEASURE(name, rounds, round, finish) \
	do { \
		double best = 1e18; \
		for (int run = 0; run < 5; run++) { \
			double start = now(); \
			for (int i = 0; i < rounds; i++) { round; } \
			finish; \
			if (now() - start < best) best = now() - start; \
			OK(clFinish(queue)); \
		} \
		printf("%s %.0f\n", name, best / rounds); \
	} while (0)

static void map(cl_mem buffer, size_t size) {
	void *p = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
	OK(clEnqueueUnmapMemObject(queue, buffer, p, 0, NULL, NULL));
}

int main(void) {
	double start = now();
	open_device();
	printf("start-up %.0f\n", now() - start);
	open_queue();

	size_t one = 1, large = 64 << 20;
	char *host = memset(malloc(large), 1, large);
	cl_kernel nothing = make_kernel("nothing"), add = make_kernel("add");
	cl_mem buffer = clCreateBuffer(context, 0, large, NULL, NULL);
#define LAUNCH OK(clEnqueueNDRangeKernel(queue, nothing, 1, NULL, &one, &one, 0, NULL, NULL))
	MEASURE("launch-and-wait", 1000, LAUNCH; OK(clFinish(queue)), );
	MEASURE("enqueue-alone", 10000, LAUNCH, );
	MEASURE("queued-launch", 10000, LAUNCH, OK(clFinish(queue)));
	MEASURE("set-value", 100000, OK(clSetKernelArg(add, 1, sizeof i, &i)), );
	MEASURE("set-buffer", 100000, OK(clSetKernelArg(add, 0, sizeof buffer, &buffer)), );
	cl_mem pair[] = {buffer, clCreateBuffer(context, 0, 4, NULL, NULL)};
	MEASURE("swap-buffer", 100000, OK(clSetKernelArg(add, 0, sizeof buffer, &pair[i & 1])), );
	MEASURE("write-64B", 2000, OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 64, host, 0, NULL, NULL)), );
	MEASURE("read-64B", 2000, OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, host, 0, NULL, NULL)), );
	MEASURE("write-64MB", 2, OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, large, host, 0, NULL, NULL)), );
	MEASURE("read-64MB", 2, OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, large, host, 0, NULL, NULL)), );
	MEASURE("map-64B", 2000, map(buffer, 64), OK(clFinish(queue)));
	MEASURE("map-64MB", 100, map(buffer, large), OK(clFinish(queue)));
	MEASURE("create-4KB", 2000, OK(clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, host, NULL))), );
	return 0;
}
