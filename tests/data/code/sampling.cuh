// Samplers of the kinds that statistics and machine learning use.
#pragma once
#include <curand_kernel.h>

__constant__ float alias_chance[6] = {1.0f, 0.5f, 0.25f, 0.75f, 0.125f, 0.9f};
__constant__ unsigned char alias_other[6] = {0, 0, 5, 1, 3, 2};
__device__ const double cumulative[9] = {0.01, 0.1, 0.15, 0.4, 0.41, 0.7, 0.9, 0.99, 1.0};

template <class State>
__device__ int alias_pick(State* s) {
  const unsigned column = curand(s) % 6;
  return curand_uniform(s) <= alias_chance[column] ? column : alias_other[column];
}

template <class T>
__device__ int lower_bound(const T* table, int size, T x) {
  int low = 0;
  for (int high = size - 1; low < high;) {
    const int middle = low + (high - low) / 2;
    if (table[middle] < x) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The method of Marsaglia and Tsang.
template <class State>
__device__ float gamma_variate(State* s, float shape) {
  float scale = 1;
  if (shape < 1) scale = powf(curand_uniform(s), 1 / shape), shape += 1;
  const float d = shape - 1.0f / 3, c = 1 / sqrtf(9 * d);
  while (true) {
    float x, v;
    do {
      x = curand_normal(s);
      v = 1 + c * x;
    } while (v <= 0);
    v = v * v * v;
    const float u = curand_uniform(s);
    if (u < 1 - 0.0331f * x * x * x * x) return scale * d * v;
    if (logf(u) < 0.5f * x * x + d * (1 - v + logf(v))) return scale * d * v;
  }
}

// Keeps the k likeliest of eight tokens, and of those the fewest whose chances reach p.
template <class State>
__device__ int top_k_top_p(State* s, int k, float p) {
  struct Token {
    float weight;
    short id;
  } tokens[8];
  for (int j = 0; j < 8; ++j) {
    const Token next{curand_uniform(s), static_cast<short>(j)};
    int at = j;
    for (; at > 0 && tokens[at - 1].weight < next.weight; --at) tokens[at] = tokens[at - 1];
    tokens[at] = next;
  }
  float total = 0, kept = 0;
  for (int j = 0; j < k; ++j) total += tokens[j].weight;
  int count = 0;
  while (count < k && kept < p * total) kept += tokens[count++].weight;
  float left = curand_uniform(s) * kept;
  for (int j = 0; j + 1 < count; ++j) {
    if ((left -= tokens[j].weight) <= 0) return tokens[j].id;
  }
  return tokens[count - 1].id;
}

template <class Card, int Size, class State>
__device__ unsigned shuffled(State* s) {
  Card deck[Size];
  for (int k = 0; k < Size; ++k) deck[k] = static_cast<Card>(k - 3);
  for (int k = Size - 1; k > 0; --k) {
    const int other = curand(s) % (k + 1);
    const Card held = deck[k];
    deck[k] = deck[other];
    deck[other] = held;
  }
  unsigned code = 0;
  for (const Card card : deck) code = code * 31 + static_cast<int>(card);
  return code;
}

// Lemire's unbiased integer below a bound.
template <class State>
__device__ unsigned below(State* s, unsigned bound) {
  unsigned long long product = 1ull * curand(s) * bound;
  if (static_cast<unsigned>(product) < bound) {
    const unsigned least = -bound % bound;
    while (static_cast<unsigned>(product) < least) product = 1ull * curand(s) * bound;
  }
  return product >> 32;
}

template <class State>
__device__ int reservoir(State* s, int items) {
  int kept[3] = {0, 1, 2};
  for (int k = 3; k < items; ++k) {
    const unsigned slot = curand(s) % (k + 1);
    if (slot < 3) kept[slot] = k;
  }
  return kept[0] + 100 * kept[1] + 10000 * kept[2];
}

template <class State>
__device__ int knuth_poisson(State* s, float floor) {
  int count = 0;
  for (float product = curand_uniform(s); product > floor; product *= curand_uniform(s)) ++count;
  return count;
}

template <class State>
__device__ double polar_normal(State* s) {
  double x, y, square;
  do {
    x = 2 * curand_uniform_double(s) - 1;
    y = 2 * curand_uniform_double(s) - 1;
    square = x * x + y * y;
  } while (square >= 1 || square == 0);
  return x * sqrt(-2 * log(square) / square);
}

template <class State>
__device__ float truncated_normal(State* s, float limit) {
  for (int attempt = 0; attempt < 5; ++attempt) {
    const float x = curand_normal(s);
    if (fabsf(x) < limit) return x;
  }
  return limit;
}

__device__ inline unsigned dropout_mask(curandStatePhilox4_32_10_t* s, float keep) {
  unsigned mask = 0;
  for (int k = 0; k < 8; k += 4) {
    const float4 r = curand_uniform4(s);
    const bool kept[4] = {r.x < keep, r.y < keep, r.z < keep, r.w < keep};
    for (int j = 0; j < 4; ++j) mask |= kept[j] << (k + j);
  }
  return mask;
}

template <class State>
__device__ int markov_steps(State* s) {
  static const float leaves[3][3] = {{0.5f, 0.9f, 1}, {0.2f, 0.6f, 0.9f}, {0.1f, 0.3f, 0.7f}};
  int steps = 0;
  for (int at = 0; at != 3; ++steps) {
    const float u = curand_uniform(s);
    int next = 0;
    while (next < 3 && u > leaves[at][next]) ++next;
    at = next;
  }
  return steps;
}

template <class State>
__device__ int first_birthday_match(State* s) {
  unsigned seen[12] = {};
  for (int people = 1;; ++people) {
    const unsigned day = curand(s) % 365;
    if (seen[day / 32] >> day % 32 & 1) return people;
    seen[day / 32] |= 1u << day % 32;
  }
}

template <class State>
__device__ int first_equal_pair(State* s) {
  int rolls[5];
  for (int& roll : rolls) roll = curand(s) % 12;
  for (int a = 0; a < 5; ++a) {
    if (rolls[a] == 0) continue;
    for (int b = a + 1; b < 5; ++b) {
      if (rolls[b] == 11) break;
      if (rolls[a] == rolls[b]) return 10 * a + b;
    }
  }
  return -1;
}
