// Each kernel runs in groups of 256, and rounds exactly, so that two devices agree to the bit.
// `x` has floats from 0 to 1, and `bits` random words.

#pragma OPENCL FP_CONTRACT OFF

#define GROUP 256
#define KERNEL(name, type) \
  kernel void name(global type *out, global const float *x, global const uint *bits, uint n)

KERNEL(saxpy, float) {
  uint i = get_global_id(0);
  out[i] = fma(2.5f, x[i], (float)bits[i]);
}

KERNEL(stencil, float) {
  uint i = get_global_id(0), row = i / n, column = i % n;
  bool inner = row > 0 && row < n - 1 && column > 0 && column < n - 1;
  out[i] = inner ? 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]) : x[i];
}

KERNEL(transpose, float) {
  local float tile[16][17];
  uint across = get_local_id(0) % 16, down = get_local_id(0) / 16;
  uint top = get_group_id(0) / (n / 16) * 16, left = get_group_id(0) % (n / 16) * 16;
  tile[down][across] = x[(top + down) * n + left + across];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + down) * n + top + across] = tile[across][down];
}

KERNEL(gemm, float) {
  local float a[16][16], b[16][16];
  uint across = get_local_id(0) % 16, down = get_local_id(0) / 16;
  uint row = get_group_id(0) / (n / 16) * 16 + down;
  uint column = get_group_id(0) % (n / 16) * 16 + across;
  float sum = 0;
  for (uint tile = 0; tile < n; tile += 16) {
    a[down][across] = x[row * n + tile + across];
    b[down][across] = x[(n + tile + down) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; k++) sum = fma(a[down][k], b[k][across], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

KERNEL(reduction, float) {
  local float sums[GROUP];
  uint thread = get_local_id(0);
  sums[thread] = x[get_global_id(0)];
  for (uint step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < step) sums[thread] += sums[thread + step];
  }
  if (thread == 0) out[get_group_id(0)] = sums[0];
}

KERNEL(scan, uint) {
  local uint sums[2][GROUP];
  uint thread = get_local_id(0), side = 0;
  sums[0][thread] = bits[get_global_id(0)];
  for (uint step = 1; step < GROUP; step *= 2, side ^= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[side ^ 1][thread] = sums[side][thread] + (thread >= step ? sums[side][thread - step] : 0);
  }
  out[get_global_id(0)] = sums[side][thread];
}

KERNEL(histogram, uint) {
  local uint bins[GROUP];
  uint thread = get_local_id(0);
  bins[thread] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < n; k++) atomic_add(&bins[bits[(get_group_id(0) * n + k) * GROUP + thread] % GROUP], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = bins[thread];
}

// Rows of 16 elements, in ELL's layout.
KERNEL(spmv, float) {
  uint row = get_global_id(0);
  float sum = 0;
  for (uint k = 0; k < 16; k++) sum = fma(x[k * n + row], x[bits[k * n + row] % n], sum);
  out[row] = sum;
}

KERNEL(nbody, float) {
  uint i = get_global_id(0);
  float ax = 0, ay = 0, az = 0;
  for (uint j = 0; j < n; j++) {
    float dx = x[4 * j] - x[4 * i], dy = x[4 * j + 1] - x[4 * i + 1], dz = x[4 * j + 2] - x[4 * i + 2];
    float square = fma(dx, dx, fma(dy, dy, fma(dz, dz, 0.01f)));
    float pull = x[4 * j + 3] / (square * sqrt(square));
    ax = fma(dx, pull, ax), ay = fma(dy, pull, ay), az = fma(dz, pull, az);
  }
  out[3 * i] = ax, out[3 * i + 1] = ay, out[3 * i + 2] = az;
}

// ChaCha's quarter rounds.
KERNEL(hash, uint) {
  uint i = get_global_id(0), a = bits[i], b = i, c = ~a, d = n;
  for (uint round = 0; round < n; round++) {
    a += b, d = rotate(d ^ a, 16u), c += d, b = rotate(b ^ c, 12u);
    a += b, d = rotate(d ^ a, 8u), c += d, b = rotate(b ^ c, 7u);
  }
  out[i] = a ^ b ^ c ^ d;
}

KERNEL(mandelbrot, uint) {
  uint i = get_global_id(0), steps = 0;
  float cx = (float)(i % n) * 3 / n - 2, cy = (float)(i / n) * 3 / n - 1.5f, zx = 0, zy = 0;
  for (; steps < 256 && fma(zx, zx, zy * zy) < 4; steps++) {
    float next = fma(zx, zx, fma(-zy, zy, cx));
    zy = fma(2 * zx, zy, cy), zx = next;
  }
  out[i] = steps;
}
