// The Laplacian one change at a time. The host defines REAL, the grid NX, NY and NZ, the rows M
// for each work-item, the rows SLAB of a subdomain, and for the last rung VECTOR of
// WIDTH elements and the count of DIES.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PLANE ((long)NX * NY)
#define WEIGHT(n) ((REAL)((n - 1L) * (n - 1L)))
#define GROUPS(count, each) (((count) - 1) / (each) + 1)
#define BOUNDED __attribute__((reqd_work_group_size(THREADS, 1, 1)))

// `along_x` is west + east, and so on.
#define VALUE(type, centre, along_x, along_y, along_z) \
  fma(along_z, (type)WEIGHT(NZ),                       \
      fma(along_y, (type)WEIGHT(NY),                   \
          fma(along_x, (type)WEIGHT(NX),               \
              (centre) * (-2 * (WEIGHT(NX) + WEIGHT(NY) + WEIGHT(NZ))))))

// OpenCL C has no non-temporal store, but compilers built on Clang do.
#if NONTEMPORAL && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STORE_PAST_CACHE(value, to) __builtin_nontemporal_store(value, to)
#endif
#endif
#ifndef STORE_PAST_CACHE
#define STORE_PAST_CACHE(value, to) (*(to) = (value))
#endif

// A launch covers the rows from `first` up to `end` of every interior plane. Work-groups are
// numbered along x, then y, then z. Their counts are constants: PoCL 3.1 crashes on a division by a
// variable that it has moved behind a kernel's test for the faces.
#define PARAMETERS \
  const global REAL *restrict input, global REAL *restrict output, int first, int end

__attribute__((always_inline)) int3 first_point(int rows, int first, int slab) {
  const uint along_y = GROUPS(slab, rows);
  const uint row = (uint)get_group_id(0) / GROUPS(NX, THREADS);
  return (int3)((uint)get_group_id(0) % GROUPS(NX, THREADS) * THREADS + get_local_id(0),
                first + row % along_y * rows, 1 + row / along_y);
}

long index_of(int3 point) { return point.z * PLANE + point.y * NX + point.x; }

kernel void laplacian_plain(PARAMETERS) {
  const int3 point = first_point(1, first, NY - 2);
  if (point.x == 0 || point.x >= NX - 1) return;
  const global REAL* u = input + index_of(point);
  output[index_of(point)] = VALUE(REAL, u[0], u[-1] + u[1], u[-NX] + u[NX], u[-PLANE] + u[PLANE]);
}

// M points along y for each work-item, which then loads a column's values once and not three times.
kernel void laplacian_tiled(PARAMETERS) {
  const int3 point = first_point(M, first, NY - 2);
  if (point.x == 0 || point.x >= NX - 1) return;
  const long at = index_of(point);
  REAL south = input[at - NX];
  REAL centre = input[at];
#pragma unroll
  for (int row = 0; row < M; ++row) {
    if (point.y + row >= end) return;
    const global REAL* u = input + at + row * NX;
    const REAL north = u[NX];
    output[at + row * NX] = VALUE(REAL, centre, u[-1] + u[1], south + north, u[-PLANE] + u[PLANE]);
    south = centre;
    centre = north;
  }
}

// All loads first, in rising order of address, and then all stores.
__attribute__((always_inline)) void sweep_in_address_order(PARAMETERS, int slab, bool nontemporal) {
  const int3 point = first_point(M, first, slab);
  if (point.x == 0 || point.x >= NX - 1 || point.y >= end) return;
  const global REAL* u = input + index_of(point);
  // Rows beyond the end load the last one again, which spares a branch for each load.
  const int rows = end - point.y;
  REAL column[M + 2], along_x[M], along_z[M];
#pragma unroll
  for (int row = 0; row < M; ++row) along_z[row] = u[min(row, rows) * NX - PLANE];
  column[0] = u[-NX];
#pragma unroll
  for (int row = 0; row < M; ++row) {
    const global REAL* centre = u + min(row, rows) * NX;
    const REAL west = centre[-1];
    column[row + 1] = centre[0];
    along_x[row] = west + centre[1];
  }
  column[M + 1] = u[min(M, rows) * NX];
#pragma unroll
  for (int row = 0; row < M; ++row) along_z[row] += u[min(row, rows) * NX + PLANE];
#pragma unroll
  for (int row = 0; row < M; ++row) {
    const REAL value =
        VALUE(REAL, column[row + 1], along_x[row], column[row] + column[row + 2], along_z[row]);
    global REAL* to = output + index_of(point) + row * NX;
    if (row < rows && nontemporal) STORE_PAST_CACHE(value, to);
    if (row < rows && !nontemporal) *to = value;
  }
}

kernel void laplacian_ordered(PARAMETERS) {
  sweep_in_address_order(input, output, first, end, NY - 2, false);
}

kernel BOUNDED void laplacian_bounded(PARAMETERS) {
  sweep_in_address_order(input, output, first, end, NY - 2, false);
}

kernel BOUNDED void laplacian_nontemporal(PARAMETERS) {
  sweep_in_address_order(input, output, first, end, NY - 2, true);
}

// The same again under another name, launched once for each slab of rows.
kernel BOUNDED void laplacian_subdomains(PARAMETERS) {
  sweep_in_address_order(input, output, first, end, SLAB, true);
}

#define LOAD(from) (*(const global VECTOR*)(from))
#if WIDTH == 1
#define ALONG_X(west, centre, east) ((west) + (east))
#elif WIDTH == 2
#define ALONG_X(west, centre, east) ((VECTOR)(west, centre.x) + (VECTOR)(centre.y, east))
#else
#define ALONG_X(west, centre, east) ((VECTOR)(west, centre.xyz) + (VECTOR)(centre.yzw, east))
#endif

// A 16-byte vector in each of two rows for each work-item, and all subdomains in one launch.
// A work-group is BEST_LANES vectors wide and BEST_ROWS rows high. Dies take work-groups in turn,
// so each is given the same band of every plane, whose neighbours are then in its own L2.
kernel BOUNDED void laplacian_best(const global REAL* restrict input,
                                   global REAL* restrict output) {
  const uint groups_along_y = SLAB / BEST_ROWS;
  const uint groups_along_x = GROUPS(NX, BEST_LANES * WIDTH);
  const uint die_groups = GROUPS(groups_along_x * groups_along_y, DIES);
  const uint layer = (uint)get_group_id(0) / (DIES * die_groups);
  const uint turn = (uint)get_group_id(0) % (DIES * die_groups);
  const uint group = turn % DIES * die_groups + turn / DIES;
  if (group >= groups_along_x * groups_along_y) return;
  const uint item = get_local_id(0);
  const int x = (group % groups_along_x * BEST_LANES + item % BEST_LANES) * WIDTH;
  const int y = 1 + (layer / (NZ - 2) * groups_along_y + group / groups_along_x) * BEST_ROWS +
                item / BEST_LANES * 2;
  if (x >= NX || y >= NY - 1) return;
  const long at = index_of((int3)(x, y, 1 + layer % (NZ - 2)));
  const global REAL* u = input + at;
  const bool on_west = x == 0;
  const bool on_east = x + WIDTH == NX;

  VECTOR column[4], values[2];
#pragma unroll
  for (int row = 0; row < 4; ++row) column[row] = LOAD(u + min(row - 1, NY - 1 - y) * NX);
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    const global REAL* centre = u + row * NX;  // the rows around an interior one always exist
    const VECTOR own = column[row + 1];
    values[row] = VALUE(VECTOR, own, ALONG_X(centre[-1], own, centre[WIDTH]),
                        column[row] + column[row + 2], LOAD(centre - PLANE) + LOAD(centre + PLANE));
  }
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    if (y + row >= NY - 1) return;
    global REAL* to = output + at + row * NX;
    if (on_west || on_east) {
      const union {
        VECTOR vector;
        REAL at[WIDTH];
      } value = {values[row]};
#pragma unroll
      for (int i = 0; i < WIDTH; ++i) {
        if (x + i > 0 && x + i < NX - 1) to[i] = value.at[i];
      }
    } else {
      STORE_PAST_CACHE(values[row], (global VECTOR*)to);
    }
  }
}
