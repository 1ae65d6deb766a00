#pragma once

// Single instructions that CUDA C++ has no plain spelling for. Shared memory is named by its
// 32-bit address throughout. Those marked "Hopper" compile to nothing on older chips.

#include <cuda.h>

#include <cstdint>

#define MEMROOF_HOPPER_OR_LATER (__CUDA_ARCH__ >= 900)

namespace memroof::bench::cuda::ptx {

__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

/// An L2 policy for data that is read once (`streaming`), or the usual one.
__device__ inline uint64_t cache_policy(bool streaming) {
  uint64_t policy = 0;
  if (streaming) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
  }
  return policy;
}

__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline void barrier_init(uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void barrier_arrive(uint32_t barrier) {
  asm volatile("{.reg .b64 state; mbarrier.arrive.shared.b64 state, [%0];}" ::"r"(barrier)
               : "memory");
}

__device__ inline void barrier_wait(uint32_t barrier, uint32_t parity) {
  uint32_t done = 0;
  while (done == 0) {
    asm volatile(
#if MEMROOF_HOPPER_OR_LATER
        "{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
#else
        "{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
#endif
        : "=r"(done)
        : "r"(barrier), "r"(parity)
        : "memory");
  }
}

/// Starts a copy of 16 bytes to shared memory, or of zeros unless `present`.
__device__ inline void copy_16(uint32_t to, const void* from, bool present, uint64_t policy) {
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2, %3;" ::"r"(to),
               "l"(from), "r"(present ? 16 : 0), "l"(policy)
               : "memory");
}

__device__ inline void end_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for this thread's groups of copy_16 calls, except the `latest`, which is at most `Most`.
template <int Most>
__device__ inline void wait_for_all_groups_but(int latest) {
  if constexpr (Most > 0) {
    if (latest < Most) return wait_for_all_groups_but<Most - 1>(latest);
  }
  asm volatile("cp.async.wait_group %0;" ::"n"(Most) : "memory");
}

/// Hopper. Lets the copy engine see barriers that were just initialised.
__device__ inline void publish_barriers() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

/// Hopper. Arrives, and holds the barrier until `bytes` of copy_box data have landed.
__device__ inline void barrier_expect(uint32_t barrier, uint32_t bytes) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
#endif
}

/// Hopper. Has the copy engine (TMA) fetch one box of a matrix; what lies outside reads as zero.
__device__ inline void copy_box(uint32_t to, const CUtensorMap& map, int3 corner, uint32_t barrier,
                                uint64_t policy) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier), "l"(policy)
      : "memory");
#endif
}

/// Hopper. The same as far as L2.
__device__ inline void prefetch_box(const CUtensorMap& map, int3 corner, uint64_t policy) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile(
      "cp.async.bulk.prefetch.tensor.3d.L2.global.L2::cache_hint [%0, {%1, %2, %3}], %4;" ::"l"(
          &map),
      "r"(corner.x), "r"(corner.y), "r"(corner.z), "l"(policy));
#endif
}

/// Hopper. Sends a multiple of 16 bytes to L2.
__device__ inline void prefetch_bytes(const void* address, uint32_t bytes, uint64_t policy) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" ::"l"(address),
               "r"(bytes), "l"(policy));
#endif
}

/// Hopper. Spares the first copy_box the wait for its map.
__device__ inline void prefetch_map(const CUtensorMap& map) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
#endif
}

/// Hopper. Waits until the previous kernel of the stream has finished and its writes are visible.
__device__ inline void wait_for_previous_kernel() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Hopper. Lets the next kernel start, up to its wait_for_previous_kernel.
__device__ inline void release_next_kernel() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Hopper. A barrier for all threads of the cluster.
__device__ inline void cluster_sync() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

/// Hopper. The same without ordering memory, so that it does not wait for stores to land.
__device__ inline void cluster_meet() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
#endif
}

/// Hopper. The two halves of a meeting, after which the other blocks may use this one's new
/// barriers.
__device__ inline void cluster_arrive() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}
__device__ inline void cluster_wait() {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

/// Hopper. Writes to the shared memory of block `rank`, and counts the bytes on its `barrier`.
__device__ inline void send_to_block(uint32_t address, float4 value, uint32_t barrier, int rank) {
#if MEMROOF_HOPPER_OR_LATER
  asm volatile(
      "{.reg .b32 to, counter; mapa.shared::cluster.u32 to, %0, %2;"
      " mapa.shared::cluster.u32 counter, %1, %2;"
      " st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.f32"
      " [to], {%3, %4, %5, %6}, [counter];}" ::"r"(address),
      "r"(barrier), "r"(rank), "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w)
      : "memory");
#endif
}

/// Transposes an 8 x 8 matrix of 16-bit values, of which each lane of the warp holds two.
__device__ inline uint32_t transpose(uint32_t pair) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
  return pair;
}

/// Hopper. Reads the shared memory of block `rank` of this cluster.
__device__ inline float4 load_from_block(uint32_t address, int rank) {
  float4 value{};
#if MEMROOF_HOPPER_OR_LATER
  asm volatile(
      "{.reg .b32 remote; mapa.shared::cluster.u32 remote, %4, %5;"
      " ld.shared::cluster.v4.f32 {%0, %1, %2, %3}, [remote];}"
      : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
      : "r"(address), "r"(rank)
      : "memory");
#endif
  return value;
}

}  // namespace memroof::bench::cuda::ptx
