// Two-slab Jacobi: interior and boundary on several streams, halo copies, a managed source term
// that the host touches. With the argument "n" the host leaves it alone, and with "s" there is one
// stream.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#define CK(x)                                                  \
  do {                                                         \
    cudaError_t e = (x);                                       \
    if (e) {                                                   \
      printf("%s line %d\n", cudaGetErrorString(e), __LINE__); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
constexpr int NX = 8192, NY = 4096;
constexpr size_t N = (size_t)NX * NY;  // 268 MB a slab
constexpr size_t NM = 8u << 20;        // 64 MB managed
struct Cell {
  double k, pad[7];
};  // the flaw: 8 useful bytes of 64
__global__ void setup_init(double* a, size_t n) {
  for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * (size_t)blockDim.x) {
    double v = i;
    for (int j = 0; j < 60; j++) v = sin(v);
    a[i] = v;
  }
}
__global__ void jacobi(const double* __restrict__ u, double* __restrict__ v, int y0, int y1) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = y0 + blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= NX - 1 || y >= y1) return;
  size_t i = (size_t)y * NX + x;
  v[i] = .25 * (u[i - 1] + u[i + 1] + u[i - NX] + u[i + NX]);
}
__global__ void scale_by_material(double* t, const Cell* c, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n) t[i] *= c[i].k;
}
__global__ void chemistry(double* t, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n) {
    double v = t[i], w = v + 1;
    for (int j = 0; j < 1500; j++) {
      v = fma(v, .999, .001);
      w = fma(w, .998, .002);
    }
    t[i] = v + w;
  }
}
__global__ void add_source(double* u, const double* s, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i < n) u[i] += s[i];
}
int main(int argc, char** argv) {
  bool serial = argc > 1 && argv[1][0] == 's', touch = !(argc > 1 && argv[1][0] == 'n');
  double *u[2], *v[2], *t, *c, *src, *pin;
  Cell* mat;
  size_t NT = 8u << 20, NC = 2u << 20;
  for (int s = 0; s < 2; s++) {
    CK(cudaMalloc(&u[s], N * 8));
    CK(cudaMalloc(&v[s], N * 8));
  }
  CK(cudaMalloc(&t, NT * 8));
  CK(cudaMalloc(&c, NC * 8));
  CK(cudaMalloc(&mat, NT * sizeof(Cell)));
  CK(cudaMallocManaged(&src, NM * 8));
  CK(cudaMallocHost(&pin, NX * 8));
  CK(cudaMemset(mat, 0, NT * sizeof(Cell)));
  CK(cudaMemset(t, 0, NT * 8));
  CK(cudaMemset(c, 0, NC * 8));
  for (size_t i = 0; i < NM; i++) src[i] = 1e-9;
  for (int r = 0; r < 10; r++)
    for (int s = 0; s < 2; s++) {
      setup_init<<<2048, 256>>>(u[s], N);
      setup_init<<<2048, 256>>>(v[s], N);
    }
  cudaStream_t st[5];
  for (auto& s : st) CK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  if (serial)
    for (auto& s : st) s = st[0];
  CK(cudaDeviceSynchronize());
  CK(cudaProfilerStart());
  auto t0 = std::chrono::steady_clock::now();
  for (int it = 0; it < 100; it++) {
    dim3 b(128, 4);
    for (int s = 0; s < 2; s++)
      jacobi<<<dim3(NX / 128, NY / 4), b, 0, st[s]>>>(u[s], v[s], 2, NY - 2);
    jacobi<<<dim3(NX / 128, 1), b, 0, st[2]>>>(u[0], v[0], NY - 2, NY - 1);
    jacobi<<<dim3(NX / 128, 1), b, 0, st[2]>>>(u[1], v[1], 1, 2);
    CK(cudaMemcpyAsync(pin, v[0] + (size_t)(NY - 2) * NX, NX * 8, cudaMemcpyDeviceToHost, st[2]));
    CK(cudaMemcpyAsync(v[1], pin, NX * 8, cudaMemcpyHostToDevice, st[2]));
    CK(cudaMemcpyAsync(v[0] + (size_t)(NY - 1) * NX, v[1] + NX, NX * 8, cudaMemcpyDeviceToDevice,
                       st[2]));
    scale_by_material<<<NT / 256, 256, 0, st[3]>>>(t, mat, NT);
    chemistry<<<NC / 256, 256, 0, st[4]>>>(c, NC);
    CK(cudaDeviceSynchronize());
    add_source<<<NM / 256, 256, 0, st[0]>>>(v[0], src, NM);
    CK(cudaDeviceSynchronize());
    if (touch && it % 10 == 9)
      for (size_t i = 0; i < NM; i += 512) src[i] *= 1.01;
    for (int s = 0; s < 2; s++) {
      double* x = u[s];
      u[s] = v[s];
      v[s] = x;
    }
    if (it == 9) t0 = std::chrono::steady_clock::now();  // The first step pages in the source term.
  }
  CK(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> loop = std::chrono::steady_clock::now() - t0;
  printf("solver: %.4f ms/step\n", loop.count() / 90);
  CK(cudaProfilerStop());
  for (int r = 0; r < 10; r++) setup_init<<<2048, 256>>>(u[0], N);
  CK(cudaDeviceSynchronize());
}
