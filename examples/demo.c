// An ordinary OpenCL program, which knows nothing of clhost. It checks a tiled
// matrix product against the CPU and draws the Mandelbrot set.
//
//     demo KERNEL_FOLDER PICTURE.ppm
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with error %d\n", what, status);
        exit(1);
    }
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

// build compiles FOLDER/NAME.cl and returns its kernel NAME.
static cl_kernel build(const char *folder, const char *name)
{
    static char text[1 << 16];
    snprintf(text, sizeof text, "%s/%s.cl", folder, name);
    FILE *file = open_file(text, "r");
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);

    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, &length, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL) == CL_SUCCESS)
        fputs(text, stderr);
    check(status, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

// pass_buffer makes a buffer, from content if there is any, and sets it as an argument.
static cl_mem pass_buffer(cl_kernel kernel, cl_uint index, size_t size, void *content)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, content ? CL_MEM_COPY_HOST_PTR : 0, size, content, &status);
    check(status, "clCreateBuffer");
    check(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "clSetKernelArg");
    return buffer;
}

static void run(cl_kernel kernel, size_t width, size_t height, cl_mem output, size_t size, void *result)
{
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){width, height}, (size_t[]){16, 16}, 0, NULL, NULL), "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, size, result, 0, NULL, NULL), "clEnqueueReadBuffer");
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
}

static void multiply(const char *folder)
{
    enum { N = 256 };
    static float a[N][N], b[N][N], c[N][N];
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++) {
            a[row][column] = rand() / (float)RAND_MAX - 0.5f;
            b[row][column] = rand() / (float)RAND_MAX - 0.5f;
        }

    cl_kernel kernel = build(folder, "matmul");
    check(clSetKernelArg(kernel, 0, sizeof(cl_int), &(cl_int){N}), "clSetKernelArg");
    cl_mem left = pass_buffer(kernel, 1, sizeof a, a), right = pass_buffer(kernel, 2, sizeof b, b);
    run(kernel, N, N, pass_buffer(kernel, 3, sizeof c, NULL), sizeof c, c);
    clReleaseMemObject(left);
    clReleaseMemObject(right);

    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++) {
            double want = 0;
            for (int k = 0; k < N; k++)
                want += (double)a[row][k] * b[k][column];
            if (!(fabs(c[row][column] - want) < 1e-4)) {
                fprintf(stderr, "c[%d][%d] is %g, not %g\n", row, column, c[row][column], want);
                exit(1);
            }
        }
    printf("The %dx%d matrix product matches the CPU's.\n", N, N);
}

static void draw(const char *folder, const char *path)
{
    enum { WIDTH = 960, HEIGHT = 720, MAX_STEPS = 200 };
    static unsigned char pixels[HEIGHT][WIDTH][3];
    cl_kernel kernel = build(folder, "mandelbrot");
    check(clSetKernelArg(kernel, 0, sizeof(cl_int), &(cl_int){MAX_STEPS}), "clSetKernelArg");
    run(kernel, WIDTH, HEIGHT, pass_buffer(kernel, 1, sizeof pixels, NULL), sizeof pixels, pixels);

    FILE *file = open_file(path, "wb");
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    if (fwrite(pixels, sizeof pixels, 1, file) != 1 || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
    printf("The Mandelbrot set is in %s.\n", path);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s KERNEL_FOLDER PICTURE.ppm\n", argv[0]);
        return 2;
    }
    cl_platform_id platform;
    cl_int status;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "clGetDeviceIDs");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
    printf("Running on %s.\n", name);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "clCreateCommandQueueWithProperties");

    multiply(argv[1]);
    draw(argv[1], argv[2]);

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
