"""Conjugate gradients on a 3-D Poisson matrix in CSR form, with CuPy."""

import time

import cupy
from cupyx.scipy import sparse

SIDE, STEPS = 200, 300
line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE), format="csr")
matrix = sparse.kronsum(sparse.kronsum(line, line), line).tocsr()
residual = cupy.random.rand(SIDE**3)
solution, direction = cupy.zeros_like(residual), residual.copy()
norm = residual @ residual

start = 0.0
for number in range(-3, STEPS):
    if number == 0:
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
    product = matrix @ direction
    length = norm / (direction @ product)
    solution += length * direction
    residual -= length * product
    last_norm, norm = norm, residual @ residual
    direction = residual + norm / last_norm * direction
    if float(norm) == 0:
        break
print(f"sparse_solver: {(time.perf_counter() - start) / STEPS * 1e3:.4f} ms/step")
