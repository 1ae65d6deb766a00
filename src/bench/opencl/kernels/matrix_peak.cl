// Matrix instructions on operands that stay in registers. It follows matrix.cl, and the host also
// defines CHAINS, and SCALE for a chip whose inputs stand for other values than the host's.

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void matrix_chains(
    const global uchar* restrict input, global Sum* restrict output, int steps) {
  const size_t wave = ((size_t)get_group_id(0) * THREADS + get_local_id(0)) / WAVE;
  const int lane = get_local_id(0) % WAVE;
  const global uchar* operands = input + wave * 2 * WAVE * OPERAND_BYTES;
#define A_OF(lane) (operands + (lane) * OPERAND_BYTES)
#define B_OF(lane) (operands + (WAVE + (lane)) * OPERAND_BYTES)

  // Each chain has its own start, or the compiler would compute only one.
  Sums chains[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) chains[chain] = (Sum)chain;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain)
      MULTIPLY_ADD(global, chains[chain], lane, A_OF, B_OF);
  }

  Sums total = 0;
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) total += (chains[chain] - (Sum)chain) * (Sum)SCALE;
  global Sum* to = output + wave * 256 + COLUMN_OF(lane);
  to[16 * ROW_OF(lane, 0)] = total.x;
  to[16 * ROW_OF(lane, 1)] = total.y;
  to[16 * ROW_OF(lane, 2)] = total.z;
  to[16 * ROW_OF(lane, 3)] = total.w;
}
