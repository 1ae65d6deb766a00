// Three libraries: stand-ins for HIP's runtime and for ROCTx, which log what rocprofv3 would trace
// to REPLAY_EVENTS, and an extension that launches through that runtime. A kernel is its name.

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  unsigned x, y, z;
} Dim3;

int hipLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t lds_bytes,
                    void* stream);

#ifdef EXTENSION

// It returns what the runtime made of the arguments.
int launch(const char* kernel) {
  return -hipLaunchKernel(kernel, (Dim3){1, 2, 3}, (Dim3){4, 5, 6}, NULL, 7, (void*)8);
}

#else

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void note(const char* kind, long long start_ns, const char* name) {
  FILE* events = fopen(getenv("REPLAY_EVENTS"), "a");
  fprintf(events, "%s,%d,%lld,%lld,%s\n", kind, getpid(), start_ns, now_ns(), name);
  fclose(events);
}

#ifdef RUNTIME

int hipLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t lds_bytes,
                    void* stream) {
  note("launch", now_ns(), kernel);
  return (int)(grid.z + 10 * block.z + 100 * lds_bytes + 1000 * (size_t)stream + (size_t)arguments);
}

// It launches as Triton does, which looks the function up in the runtime itself.
void launch_unseen(const char* kernel) { note("launch", now_ns(), kernel); }

#else

static char open_name[64];
static long long opened_ns;

int roctxRangePushA(const char* name) {
  snprintf(open_name, sizeof open_name, "%s", name);
  opened_ns = now_ns();
  return 0;
}

int roctxRangePop(void) {
  note("range", opened_ns, open_name);
  return 0;
}

#endif
#endif
