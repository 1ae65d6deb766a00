// The skinny GEMM for CDNA. It follows matrix.cl, and the host also defines TILE_M, TILE_N, TILE_K
// and STAGES.
//
// OpenCL has no asynchronous copy, so the stages are registers: each work-item keeps its loads for
// STAGES tiles in flight, and hands the oldest to local memory. The weights are the instruction's
// A, which leaves each lane with four neighbours in a row of the output.

#define UNITS (TILE_K / 8)  // of 16 bytes, in a row of a tile
#define ROWS (TILE_M < 16 ? 16 : TILE_M)
#define WEIGHT_LOADS (TILE_N * UNITS / THREADS)
#define ACTIVATION_LOADS ((ROWS * UNITS - 1) / THREADS + 1)

// The waves share a tile's blocks of 16 x 16 sums, along n as far as that goes.
#define WAVES_N (TILE_N < 64 ? 2 : 4)
#define WAVES_M (THREADS / WAVE / WAVES_N)
#define BLOCKS_N (TILE_N / 16 / WAVES_N)
#define BLOCKS_M ((ROWS / 16 - 1) / WAVES_M + 1)

// Rows start in the same bank, so each orders its units in its own way.
#define PLACE(row, unit) ((row) * UNITS + ((unit) ^ (row) % 8))

#ifdef __AMDGCN__
#define LOAD_ONCE(from) __builtin_nontemporal_load(from)
#else
#define LOAD_ONCE(from) (*(from))
#endif

INLINE ushort rounded(float value) {
#if defined(TYPE_bf16)
  return (as_uint(value) + 0x7FFF + (as_uint(value) >> 16 & 1)) >> 16;
#elif defined(cl_khr_fp16)
  return as_ushort((half)value);
#else
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
#endif
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void skinny_gemm(
    const global uint4* restrict activations, const global uint4* restrict weights,
    global ushort* restrict output, global float* restrict partial_sums, uint m, uint n, uint k,
    uint split_k) {
  local uint4 weight_tile[TILE_N * UNITS];
  local uint4 activation_tile[ROWS * UNITS];
  const uint item = get_local_id(0);
  const uint lane = item % WAVE;
  const uint group = get_group_id(0);
  const uint rank = group % split_k;
  const uint tiles_along_n = (n - 1) / TILE_N + 1;
  const uint first_n = group / split_k % tiles_along_n * TILE_N;
  const uint first_m = group / split_k / tiles_along_n * TILE_M;
  const uint all_steps = (k - 1) / TILE_K + 1;
  const uint first_step = all_steps * rank / split_k;
  const uint end_step = all_steps * (rank + 1) / split_k;
  const uint row_units = k / 8;
  const uint end_unit = min(row_units, end_step * UNITS);
  weights += (size_t)first_n * row_units;
  activations += (size_t)first_m * row_units;

  // A branch around a load would make the compiler wait for all loads at once. So what lies outside
  // a matrix, or this work-group's share of k, is loaded from the tile's corner. It then meets a
  // zero, or adds to sums that are not stored.
  uint4 weights_in_flight[STAGES][WEIGHT_LOADS];
  uint4 activations_in_flight[STAGES][ACTIVATION_LOADS];
#define ROW(load) (((load) * THREADS + item) / UNITS)
#define UNIT(step) ((step) * UNITS + item % UNITS)
#define OFFSET(load, step, rows) \
  (ROW(load) < (rows) && UNIT(step) < end_unit ? ROW(load) * row_units + UNIT(step) : 0)
#define FETCH(stage, step)                                                                 \
  _Pragma("unroll") for (uint load = 0; load < WEIGHT_LOADS; ++load) {                     \
    weights_in_flight[stage][load] = LOAD_ONCE(weights + OFFSET(load, step, n - first_n)); \
  }                                                                                        \
  _Pragma("unroll") for (uint load = 0; load < ACTIVATION_LOADS; ++load) {                 \
    activations_in_flight[stage][load] = activations[OFFSET(load, step, m - first_m)];     \
  }
#pragma unroll
  for (uint stage = 0; stage < STAGES; ++stage) {
    FETCH(stage, first_step + stage)
  }

  // The operands are taken from K in the same order, which is all that a sum needs. A wave for
  // which the tile has no rows repeats another's.
  const uint wave_n = item / WAVE % WAVES_N * BLOCKS_N * 16;
  const uint wave_m = item / WAVE / WAVES_N * BLOCKS_M * 16;
#define PART(tile, row, lane) \
  ((const local uchar*)(tile + PLACE((row) + (lane) % 16, unit + (lane) / 16)) + part)
#define WEIGHTS_OF(lane) PART(weight_tile, wave_n + 16 * along_n, lane)
#define ACTIVATIONS_OF(lane) PART(activation_tile, wave_m % ROWS + 16 * along_m, lane)
#define EACH_BLOCK                                                        \
  _Pragma("unroll") for (uint along_n = 0; along_n < BLOCKS_N; ++along_n) \
      _Pragma("unroll") for (uint along_m = 0; along_m < BLOCKS_M; ++along_m)

  float4 sums[BLOCKS_N][BLOCKS_M] = {};
  for (uint step = first_step; step < end_step; step += STAGES) {
#pragma unroll
    for (uint stage = 0; stage < STAGES; ++stage) {
#pragma unroll
      for (uint load = 0; load < WEIGHT_LOADS; ++load)
        weight_tile[PLACE(ROW(load), item % UNITS)] = weights_in_flight[stage][load];
#pragma unroll
      for (uint load = 0; load < ACTIVATION_LOADS; ++load) {
        if (ROW(load) < ROWS) {
          activation_tile[PLACE(ROW(load), item % UNITS)] =
              UNIT(step + stage) < end_unit ? activations_in_flight[stage][load] : (uint4)0;
        }
      }
      FETCH(stage, step + stage + STAGES)
      barrier(CLK_LOCAL_MEM_FENCE);
#ifdef MFMA
#pragma unroll
#endif
      for (uint unit = 0; unit < UNITS; unit += 4) {
#pragma unroll
        for (uint part = 0; part < 16; part += OPERAND_BYTES) {
          EACH_BLOCK MULTIPLY_ADD(local, sums[along_n][along_m], lane, WEIGHTS_OF, ACTIVATIONS_OF);
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  EACH_BLOCK {
    const uint row = wave_m + 16 * along_m + COLUMN_OF(lane);
    const uint column = first_n + wave_n + 16 * along_n + ROW_OF(lane, 0);
    if (row >= TILE_M || first_m + row >= m || column >= n) continue;
    const size_t at = (size_t)(first_m + row) * n + column;
    const float4 sum = sums[along_n][along_m];
    if (split_k == 1) {
      *(global ushort4*)(output + at) =
          (ushort4)(rounded(sum.x), rounded(sum.y), rounded(sum.z), rounded(sum.w));
    } else {
      *(global float4*)(partial_sums + (size_t)rank * m * n + at) = sum;
    }
  }
}

kernel void add_partial_sums(const global float* partial_sums, global ushort* output, ulong count,
                             int split_k) {
  const size_t at = (size_t)get_group_id(0) * THREADS + get_local_id(0);
  if (at >= count) return;
  float sum = 0;
  for (int rank = 0; rank < split_k; ++rank) sum += partial_sums[rank * count + at];
  output[at] = rounded(sum);
}
