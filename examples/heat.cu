// Heat spreads through a wide plate, by a seven-point stencil.
//
//   nvcc -O3 -g -lineinfo -arch=native -o heat heat.cu
//   ./heat [SLABS]

#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int nx = 1536, ny = 1536, nz = 96, steps = 40;
constexpr long plane = long{nx} * ny;

__global__ void warm_up(double* grid) {
  const long at = blockIdx.x * 256L + threadIdx.x;
  grid[at] = at % 97;
}

// The blocks run in the order of their index, so the sweep finishes a slab before the next.
__global__ void diffuse(double* __restrict__ next, const double* __restrict__ now, int slab_rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.z / nz * slab_rows + blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z % nz;
  if (x < 1 || x > nx - 2 || y < 1 || y > ny - 2 || z < 1 || z > nz - 2) return;
  const long at = z * plane + y * nx + x;
  const double in_plane = now[at - 1] + now[at + 1] + now[at - nx] + now[at + nx];
  next[at] = 0.4 * now[at] + 0.1 * (in_plane + now[at - plane] + now[at + plane]);
}

int main(int count, char** words) {
  const int slabs = count > 1 ? std::atoi(words[1]) : 1;
  const dim3 block(128, 2);
  if (slabs < 1 || ny / block.y % slabs != 0) {
    std::fprintf(stderr, "heat: SLABS must divide %u\n", ny / block.y);
    return 2;
  }
  double *now = nullptr, *next = nullptr;
  for (double** grid : {&now, &next}) {
    cudaMalloc(grid, nz * plane * sizeof(double));
    warm_up<<<nz * plane / 256, 256>>>(*grid);
  }
  const dim3 blocks(nx / block.x, ny / slabs / block.y, nz * slabs);
  for (int step = 0; step < steps; ++step) {
    diffuse<<<blocks, block>>>(next, now, ny / slabs);
    std::swap(now, next);
  }
  double middle = 0;
  const double* source = now + nz / 2 * plane + ny / 2 * nx + nx / 2;
  if (const cudaError_t error = cudaMemcpy(&middle, source, 8, cudaMemcpyDeviceToHost)) {
    std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(error));
    return 1;
  }
  std::printf("the middle is at %.12f\n", middle);
}
