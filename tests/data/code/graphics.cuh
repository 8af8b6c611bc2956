// Pieces of a path tracer.
#pragma once
#include <curand_kernel.h>

struct Vec3 {
  float x, y, z;
  __device__ Vec3 operator+(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  __device__ Vec3 operator*(float k) const { return {k * x, k * y, k * z}; }
  __device__ float dot(Vec3 b) const { return x * b.x + y * b.y + z * b.z; }
  __device__ Vec3 unit() const { return *this * (1 / sqrtf(dot(*this))); }
};

struct Ray {
  Vec3 origin, direction;
};

enum class Surface : char { matte, metal, glass, lamp };

struct Material {
  Surface surface;
  bool is_tinted;
  float roughness;
  double albedo;
};

__constant__ Material materials[4] = {{Surface::matte, true, 1.0f, 0.7},
                                      {Surface::metal, false, 0.3f, 0.9},
                                      {Surface::glass, true, 0.0f, 0.95},
                                      {Surface::lamp, false, 0.0f, 4.0}};

template <class State>
__device__ __noinline__ Vec3 in_sphere(State* s) {
  Vec3 p;
  do {
    p = Vec3{curand_uniform(s), curand_uniform(s), curand_uniform(s)} * 2 + Vec3{-1, -1, -1};
  } while (p.dot(p) >= 1);
  return p;
}

template <class State>
__device__ __noinline__ bool scatter(const Material& material, Vec3 normal, Ray& ray, State* s) {
  const Vec3 mirrored = ray.direction + normal * (-2 * ray.direction.dot(normal));
  switch (material.surface) {
    case Surface::matte: ray.direction = (normal + in_sphere(s)).unit(); return true;
    case Surface::metal:
      ray.direction = (mirrored + in_sphere(s) * material.roughness).unit();
      return ray.direction.dot(normal) > 0;
    case Surface::glass:
      if (curand_uniform(s) < 0.3f) ray.direction = mirrored;
      return true;
    default: return false;
  }
}

template <class State>
__device__ double radiance(State* s) {
  Ray ray{{0, 0, 0}, {0.6f, -0.8f, 0}};
  double carried = 1;
  for (int bounce = 0; bounce < 50; ++bounce) {
    const Material& material = materials[curand(s) % 4];
    carried *= material.is_tinted ? material.albedo / 2 : material.albedo;
    if (!scatter(material, {0, ray.direction.y < 0 ? 1.0f : -1.0f, 0}, ray, s)) break;
    ray.origin = ray.origin + ray.direction;
  }
  return carried + ray.origin.x;
}

// A ray that splits at each level, while it lasts.
template <class State>
__device__ __noinline__ float split_ray(State* s, int depth) {
  const float u = curand_uniform(s);
  return depth == 0 || u < 0.3f ? u : 0.5f * split_ray(s, depth - 1) + u;
}

// A branching process, which calls itself twice.
template <class State>
__device__ __noinline__ int descendants(State* s, int generations) {
  if (generations == 0 || curand_uniform(s) < 0.4f) return 1;
  const int left = descendants(s, generations - 1);
  return 1 + 2 * left + descendants(s, generations - 1);
}

__device__ inline float cosine_hemisphere(float a, float b) {
  float sine, cosine;
  sincosf(6.2831853f * a, &sine, &cosine);
  return sqrtf(b) * (cosine + 2 * sine) + sqrtf(1 - b);
}

__device__ inline float schlick(float cosine) { return 0.04f + 0.96f * powf(1 - cosine, 5); }

__device__ inline float radical_inverse(long long index, int base) {
  float sum = 0, digit = 1;
  for (; index > 0; index /= base) sum += (digit /= base) * (index % base);
  return sum;
}

__device__ inline int dice_game(unsigned roll, int stake) {
  switch (roll % 13) {
    case 0: return -stake;
    case 1: stake *= 3; [[fallthrough]];
    case 2: return stake + 7;
    case 3: return stake / 3;
    case 4: return stake << 2;
    case 5: return stake ^ 0x55;
    case 6: return stake % 5;
    case 7: return stake * stake;
    case 8:
    case 9: return ~stake;
    case 11: return 1000 / (stake | 1);
    default: return 0;
  }
}

// A pointer that may be to either of two arrays.
template <class State>
__device__ float ping_pong(State* s) {
  float a[4] = {1, 2, 3, 4}, b[4] = {}, *from = a, *to = b;
  while (curand_uniform(s) < 0.7f) {
    for (int k = 0; k < 4; ++k) to[k] = from[curand(s) % 4] + 0.5f * from[k];
    float* const held = from;
    from = to;
    to = held;
  }
  return from[curand(s) % 4];
}

// A stack that is walked with a pointer, as a tree's traversal has it.
template <class State>
__device__ int traverse(State* s) {
  int stack[16], *top = stack, visited = 0;
  *top++ = 1;
  while (top != stack) {
    const int node = *--top;
    visited += node;
    if (node < 64 && curand_uniform(s) < 0.6f) *top++ = 2 * node, *top++ = 2 * node + 1;
  }
  return visited;
}

// A loop that runs to the end of one array, where the next may begin.
template <class State>
__device__ float two_buffers(State* s) {
  float first[6], second[6];
  for (int k = 0; k < 6; ++k) first[k] = curand_uniform(s), second[k] = 2 * first[k];
  float sum = second[curand(s) % 6];
#pragma unroll 1
  for (const float* at = first + 6; at != first + curand(s) % 2 && at != first;) sum += *--at;
  return sum;
}
