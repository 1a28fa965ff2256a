// launch BINARY runs launch.cl's kernel once from a program binary, and checks its results.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 20, HEIGHT = 10, COUNT = WIDTH * HEIGHT, PITCH = 32 };

static cl_int status;

#define CHECKED(call)                                                          \
  ({                                                                           \
    __auto_type result = call;                                                 \
    if (status != CL_SUCCESS) {                                                \
      fprintf(stderr, "%s: %d\n", #call, status);                              \
      exit(1);                                                                 \
    }                                                                          \
    result;                                                                    \
  })
#define MUST(call) CHECKED(status = call)

int main(int argc, char **argv) {
  static unsigned char binary[1 << 20];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  size_t size = file ? fread(binary, 1, sizeof binary, file) : 0;
  const unsigned char *binaries = binary;

  cl_platform_id platform;
  cl_device_id device;
  MUST(clGetPlatformIDs(1, &platform, NULL));
  MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
  cl_context context = CHECKED(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
  cl_command_queue queue = CHECKED(clCreateCommandQueue(context, device, 0, &status));
  cl_program program = CHECKED(clCreateProgramWithBinary(context, 1, &device, &size, &binaries, NULL, &status));
  MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = CHECKED(clCreateKernel(program, "everything", &status));

  int ramp[COUNT];
  float pixels[HEIGHT][PITCH];
  for (int i = 0; i < COUNT; i++)
    ramp[i] = i;
  for (int i = 0; i < HEIGHT * PITCH; i++)
    pixels[i / PITCH][i % PITCH] = 2 * i;
  cl_image_format format = {CL_R, CL_FLOAT};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = PITCH, .image_height = HEIGHT};
  cl_mem out = CHECKED(clCreateBuffer(context, 0, sizeof ramp, NULL, &status));
  cl_mem in = CHECKED(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof ramp, ramp, &status));
  cl_mem image = CHECKED(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status));
  cl_sampler sampler = CHECKED(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR, &status));
  MUST(clSetKernelArg(kernel, 0, sizeof out, &out));
  MUST(clSetKernelArg(kernel, 1, sizeof in, &in));
  MUST(clSetKernelArg(kernel, 2, 5000, NULL));
  MUST(clSetKernelArg(kernel, 3, sizeof image, &image));
  MUST(clSetKernelArg(kernel, 4, sizeof sampler, &sampler));
  size_t offset[] = {7, 0}, global[] = {WIDTH, HEIGHT}, local[] = {WIDTH, 2};
  MUST(clEnqueueNDRangeKernel(queue, kernel, 2, offset, global, local, 0, NULL, NULL));

  int *got = CHECKED(clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, sizeof ramp, 0, NULL, NULL, &status));
  for (int i = 0; i < COUNT; i++) {
    int expected = i * i + 39 + 2 * (i / WIDTH * PITCH + i % WIDTH) + 1;
    if (got[i] != expected) {
      fprintf(stderr, "element %d is %d, not %d\n", i, got[i], expected);
      return 1;
    }
  }
  return 0;
}
