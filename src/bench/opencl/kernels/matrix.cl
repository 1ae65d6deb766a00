// CDNA's matrix instructions, which add A (16 x K) times B (K x 16) to 16 x 16 sums, for a wave of
// 64 lanes. Lane 16 g + i holds the g-th quarter of K from row i of A and from column i of B.
//
// The host defines TYPE_<name> for the inputs, and OPERAND_BYTES, which is a lane's share of A. If
// the chip has the instruction it also defines MFMA, with its OPERAND type and its MODIFIERS.
// Without those, each lane computes the sums that the instruction would leave in it.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#define WAVE 64
#define INLINE static inline __attribute__((always_inline))

#if defined(TYPE_fp64)
typedef double Sum;
typedef double4 Sums;
#define ROW_OF(lane, sum) (4 * (sum) + (lane) / 16)
#else
#ifdef TYPE_int8
typedef int Sum;
typedef int4 Sums;
#else
typedef float Sum;
typedef float4 Sums;
#endif
#define ROW_OF(lane, sum) ((lane) / 16 * 4 + (sum))
#endif
#define COLUMN_OF(lane) ((lane) % 16)

#ifdef MFMA

#ifdef __gfx950__
typedef __bf16 bf16x8 __attribute__((ext_vector_type(8)));
#endif

// `a_of` and `b_of` give the address of a lane's operand.
#define MULTIPLY_ADD(space, sums, lane, a_of, b_of)                                             \
  (sums) = MFMA(*(const space OPERAND*)(a_of(lane)), *(const space OPERAND*)(b_of(lane)), sums, \
                MODIFIERS)

#else

#if defined(TYPE_fp16)
#define TERMS (OPERAND_BYTES / 2)
#define TERM(space, from, k) vload_half(k, (const space half*)(from))
#elif defined(TYPE_bf16)
#define TERMS (OPERAND_BYTES / 2)
#define TERM(space, from, k) as_float((uint)((const space ushort*)(from))[k] << 16)
#elif defined(TYPE_fp8)
#define TERMS OPERAND_BYTES
#define TERM(space, from, k) from_fp8(((const space uchar*)(from))[k])
INLINE float from_fp8(uint bits) {
  return as_float((bits & 0x80) << 24 | ((bits & 0x7F) + 120 * 8) << 20);
}
#elif defined(TYPE_int8)
#define TERMS OPERAND_BYTES
#define TERM(space, from, k) ((const space char*)(from))[k]
#else
#define TERMS (OPERAND_BYTES / sizeof(Sum))
#define TERM(space, from, k) ((const space Sum*)(from))[k]
#endif

#define MULTIPLY_ADD(space, sums, lane, a_of, b_of)                               \
  _Pragma("unroll 1") for (int quarter = 0; quarter < 4; ++quarter) {             \
    for (int term = 0; term < TERMS; ++term) {                                    \
      (sums) += (Sums)(TERM(space, a_of(16 * quarter + ROW_OF(lane, 0)), term),   \
                       TERM(space, a_of(16 * quarter + ROW_OF(lane, 1)), term),   \
                       TERM(space, a_of(16 * quarter + ROW_OF(lane, 2)), term),   \
                       TERM(space, a_of(16 * quarter + ROW_OF(lane, 3)), term)) * \
                (Sum)TERM(space, b_of(16 * quarter + COLUMN_OF(lane)), term);     \
    }                                                                             \
  }

#endif
