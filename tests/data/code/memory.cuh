// Unusual uses of pointers, arrays and control flow.
#pragma once

__device__ float warm[3] = {1, 2, 3}, cold[3] = {4, 5, 6};
__device__ float* palettes[2] = {warm, cold + 1};
__constant__ int partly_set[8] = {1, 2};

__device__ inline float through_tables(unsigned w) {
  return palettes[w & 1][w >> 1 & 1] + partly_set[w >> 2 & 7] + "hello world"[w % 11];
}

struct Shifts {
  int by[20];
};

__device__ __noinline__ Shifts shifts_of(unsigned w) {
  Shifts shifts;
  for (int k = 0; k < 20; ++k) shifts.by[k] = w >> k >> 1;
  return shifts;
}

__device__ __noinline__ int changed_copy(Shifts copy, unsigned k) {
  copy.by[k % 20] ^= 1;
  return copy.by[k / 20 % 20];
}

// Pointers to just past the end of arrays that lie side by side.
__device__ inline int from_the_ends(unsigned w) {
  int a[5], b[5], c[5];
  for (int k = 0; k < 5; ++k) a[k] = w >> k & 3, b[k] = w >> 2 * k & 3, c[k] = k;
  c[w % 5] = 1;
  int sum = c[w / 7 % 5];
#pragma unroll 1
  for (const int* at = a + 5; at != a + w % 5;) sum += *--at;
#pragma unroll 1
  for (const int* at = b + w % 5; at != b + 5; ++at) sum += *at;
  return sum;
}

__device__ inline float members_and_middles(unsigned w) {
  struct {
    float a[4], b[4];
  } both;
  for (int k = 0; k < 4; ++k) both.a[k] = k + w % 2, both.b[k] = 2 * k + w % 3;
  const float* const middle = both.b + 2;
  return middle[static_cast<int>(w % 4) - 2] + both.a[w / 4 % 4];
}

__device__ inline int large_array(unsigned w) {
  int cells[5000];
  for (int k = 0; k < 5000; ++k) cells[k] = k * w >> 9;
  return cells[w % 5000];
}

__device__ inline int into_a_loop(unsigned w) {
  int sum = 0;
  if (w & 1) goto middle;
  do {
    sum += 2;
  middle:
    w >>= 1;
    ++sum;
  } while (w & 3);
  return sum;
}

__device__ __noinline__ int twice_recursive(int n) {
  return n < 2 ? n : (2 * twice_recursive(n - 1) + twice_recursive(n - 2)) % 5 + 1;
}

__device__ inline double wide_quotient(unsigned a, unsigned b) {
  const __int128 x = static_cast<__int128>(static_cast<int>(a)) * (1ull << 63 | b) * b;
  return static_cast<double>(x / (static_cast<__int128>(b) << a % 60 | 1));
}

__device__ inline unsigned wide_remainder(unsigned w) {
  return (static_cast<unsigned __int128>(w) << 80 | w) % (0x123456789abcdull + w);
}
