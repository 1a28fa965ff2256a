// Runs OpenGL ES compute shaders and checks their results against the CPU.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 256, GROUP = 64, SIDE = 8 };

static const char prologue[] = "#version 310 es\n"
                               "layout(local_size_x = 64) in;\n"
                               "layout(std430, binding = 0) buffer Data { uint data[]; };\n"
                               "layout(binding = 0) uniform highp sampler2D picture;\n"
                               "layout(binding = 1) uniform highp usampler2DArray layers;\n"
                               "layout(binding = 0, r32ui) writeonly uniform highp uimage2D target;\n"
                               "layout(binding = 2) uniform highp usampler2D written;\n"
                               "layout(binding = 3) uniform highp usampler3D volume;\n"
                               "shared uint tile[64];\n"
                               "void main() { uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationID.x;\n";

static unsigned scaled(unsigned i) { return 3 * i + 1; }
static unsigned reversed(unsigned i) { return i - i % GROUP + GROUP - 1 - i % GROUP; }
static unsigned summed(unsigned i) { return (i - i % GROUP) * GROUP + GROUP * (GROUP - 1) / 2; }
static unsigned counted(unsigned i) { return i < 4 ? i + COUNT / 4 : i; }
static unsigned collatz(unsigned i) {
  unsigned steps = 0;
  for (unsigned n = i + 1; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}
static unsigned spilled(unsigned i) { return i + i * 7 % 96 * (i * 7 % 96); }
// Pixel x holds 16x, so a quarter of the way to the next is 4 more.
static unsigned filtered(unsigned i) { return 16 * (i % (SIDE - 1)) + 4; }
static unsigned fetched(unsigned i) { return i % (SIDE * 5 * 4); }
static unsigned stored(unsigned i) { return 5 * i; }

static const struct shader {
  const char *name, *body;
  unsigned (*expected)(unsigned);
} shaders[] = {
    {"arithmetic", "data[i] = 3u * data[i] + 1u;", scaled},
    {"barrier", "tile[l] = data[i]; barrier(); data[i] = tile[63u - l];", reversed},
    {"local atomics", "if (l == 0u) tile[0] = 0u; barrier(); atomicAdd(tile[0], data[i]); barrier(); data[i] = tile[0];", summed},
    {"global atomics", "atomicAdd(data[i % 4u], 1u);", counted},
    {"loop", "uint s = 0u; for (uint n = data[i] + 1u; n != 1u; s++) { if (n % 2u == 0u) { n /= 2u; continue; } n = 3u * n + 1u; } data[i] = s;", collatz},
    {"scratch", "uint a[96]; for (uint k = 0u; k < 96u; k++) a[(k + data[i]) % 96u] = ((k + i) % 96u) * ((k + i) % 96u); data[i] += a[data[i] * 7u % 96u];", spilled},
    {"filtering", "data[i] = uint(round(255.0 * textureLod(picture, vec2(float(i % 7u) + 0.75, 2.5) / 8.0, 0.0).r));", filtered},
    {"array", "data[i] = texelFetch(layers, ivec3(i % 8u, i / 8u % 5u, i / 40u % 4u), 0).r;", fetched},
    {"volume", "data[i] = texelFetch(volume, ivec3(i % 8u, i / 8u % 5u, i / 40u % 4u), 0).r;", fetched},
    {"image store", "imageStore(target, ivec2(l, i / 64u), uvec4(5u * i)); data[i] = 5u * i;", stored},
    {"stored image", "data[i] = texelFetch(written, ivec2(l, i / 64u), 0).r;", stored},
};

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "%s\n", what);
    exit(1);
  }
}

static GLuint texture(int unit, GLenum kind, GLenum filter) {
  GLuint name;
  glGenTextures(1, &name);
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(kind, name);
  glTexParameteri(kind, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(kind, GL_TEXTURE_MAG_FILTER, filter);
  return name;
}

static void make_textures(const unsigned *ramp) {
  unsigned char pixels[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++)
    pixels[i] = 16 * (i % SIDE);
  texture(0, GL_TEXTURE_2D, GL_LINEAR);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, SIDE, SIDE, 0, GL_RED, GL_UNSIGNED_BYTE, pixels);
  for (int unit = 1; unit <= 3; unit += 2) {
    GLenum kind = unit == 1 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_3D;
    texture(unit, kind, GL_NEAREST);
    glTexStorage3D(kind, 1, GL_R32UI, SIDE, 5, 4);
    glTexSubImage3D(kind, 0, 0, 0, 0, SIDE, 5, 4, GL_RED_INTEGER, GL_UNSIGNED_INT, ramp);
  }
  GLuint target = texture(2, GL_TEXTURE_2D, GL_NEAREST);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32UI, GROUP, COUNT / GROUP);
  glBindImageTexture(0, target, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32UI);
}

static int check(const struct shader *s, const unsigned *ramp) {
  const char *source[] = {prologue, s->body, "}"};
  GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 3, source), buffer;
  char log[1000] = "";
  GLint linked;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program, sizeof log, NULL, log);
  require(linked, log);
  glUseProgram(program);
  glGenBuffers(1, &buffer);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
  glBufferData(GL_SHADER_STORAGE_BUFFER, COUNT * sizeof *ramp, ramp, GL_DYNAMIC_READ);
  glDispatchCompute(COUNT / GROUP, 1, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  const unsigned *got = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, COUNT * sizeof *got, GL_MAP_READ_BIT);
  require(got != NULL, "cannot map the results");
  for (unsigned i = 0; i < COUNT; i++)
    if (got[i] != s->expected(i)) {
      printf("%s: element %u is %u, not %u\n", s->name, i, got[i], s->expected(i));
      return 1;
    }
  printf("%s: right\n", s->name);
  return 0;
}

int main(void) {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  require(eglInitialize(display, NULL, NULL), "no EGL display");
  EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
  require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "no OpenGL ES 3.1 context");
  puts((const char *)glGetString(GL_RENDERER));

  unsigned ramp[COUNT];
  for (unsigned i = 0; i < COUNT; i++)
    ramp[i] = i;
  make_textures(ramp);
  int failures = 0;
  for (size_t i = 0; i < sizeof shaders / sizeof *shaders; i++)
    failures += check(&shaders[i], ramp);
  return failures != 0;
}
