// Ray-marches a Menger sponge, a ring and a ball on a polished floor, with soft shadows.
//
// The shapes are given by their distance from a point, which is how far a ray can safely step.
#include "device_math.h"

namespace {

enum Shape { kFloor, kSponge, kRing, kBall, kNothing };

struct Material {
  stored_vec3 colour, reflectance;
};

__constant__ Material materials[] = {
    {{0.50f, 0.47f, 0.44f}, {0.10f, 0.10f, 0.10f}},
    {{0.85f, 0.16f, 0.05f}, {0.00f, 0.00f, 0.00f}},
    {{0.12f, 0.07f, 0.01f}, {0.90f, 0.60f, 0.20f}},
    {{0.00f, 0.02f, 0.04f}, {0.55f, 0.75f, 0.90f}},
};

constexpr vec3 kSun = {-0.70f, 0.48f, 0.53f};
constexpr vec3 kSunlight = {2.3f, 1.8f, 1.3f};
constexpr float kTouching = 0.001f;
// A sphere around the origin with this radius holds every shape but the floor.
constexpr float kSceneRadius = 3.7f;

DEVICE_INLINE float sponge(vec3 p) {
  p.y -= 1;
  float distance = largest(abs(p)) - 1;
  if (distance > 0.2f) return distance;
  // Each level bores three square tunnels through every cube of the level before.
  for (float cubes = 1; cubes < 27; cubes *= 3) {
    vec3 cell = (p + 1) * (cubes / 2);
    vec3 off_centre = abs(cell - floor(cell) - 0.5f);
    float off_axis = -largest(-max(off_centre, off_centre.yzx));
    distance = max(distance, (1 / 6.0f - off_axis) * (2 / cubes));
  }
  return distance;
}

DEVICE_INLINE float ring(vec3 p) {
  p -= vec3{-1.75f, 0.78f, 1.55f};
  float along_axis = dot(p, vec3{0.28f, 0, 0.96f});
  float from_rim = sqrt(max(dot(p, p) - along_axis * along_axis, 0.0f)) - 0.58f;
  return sqrt(from_rim * from_rim + along_axis * along_axis) - 0.2f;
}

DEVICE_INLINE float ball(vec3 p) { return length(p - vec3{2.25f, 0.75f, -0.5f}) - 0.75f; }

DEVICE_INLINE float shapes(vec3 p) { return min(sponge(p), min(ring(p), ball(p))); }

DEVICE_INLINE vec3 normal_at(vec3 p) {
  constexpr stored_vec3 corners[] = {{1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {1, 1, 1}};
  vec3 gradient = 0;
  for (vec3 corner : corners) gradient += corner * shapes(p + corner * kTouching);
  return normalize(gradient);
}

struct Ray {
  vec3 origin, direction;

  DEVICE_INLINE vec3 at(float distance) const { return origin + direction * distance; }
};

struct Interval {
  float near, far;
};

// The part of the ray on which a shape can lie. It is empty if `near` is not below `far`.
DEVICE_INLINE Interval inside_scene(Ray ray) {
  float middle = -dot(ray.origin, ray.direction);
  vec3 closest = ray.at(middle);
  float half = sqrt(max(kSceneRadius * kSceneRadius - dot(closest, closest), 0.0f));
  return {max(middle - half, 0.0f), middle + half};
}

struct Hit {
  Shape shape;
  float distance;
};

DEVICE_INLINE Hit trace(Ray ray) {
  Hit background = {kNothing, 1e9f};
  if (ray.direction.y < 0) background = {kFloor, -ray.origin.y / ray.direction.y};

  auto [distance, far] = inside_scene(ray);
  for (int step = 0; step < 128 && distance < min(far, background.distance); step++) {
    vec3 p = ray.at(distance);
    float gap = shapes(p);
    if (gap < kTouching) return {ball(p) <= kTouching ? kBall : ring(p) <= kTouching ? kRing : kSponge, distance};
    distance += gap;
  }
  return background;
}

// A ray to the sun that narrowly misses a shape lies in its penumbra.
DEVICE_INLINE float sun_visible(vec3 p) {
  Ray ray = {p, kSun};
  float visible = 1;
  auto [distance, far] = inside_scene(ray);
  for (distance += 0.01f; distance < far && visible > 0.01f;) {
    float gap = shapes(ray.at(distance));
    visible = min(visible, divide(24 * gap, distance));
    distance += max(gap, 0.03f);
  }
  return saturate(visible);
}

DEVICE_INLINE float sky_visible(vec3 p, vec3 normal) {
  float visible = 1;
  for (float reach = 0.04f; reach < 0.5f; reach *= 3)
    visible *= mix(0.45f, 1.0f, saturate(shapes(p + normal * reach) * (1 / reach)));
  return visible;
}

DEVICE_INLINE vec3 sky(vec3 direction) {
  vec3 air = mix(vec3{0.04f, 0.16f, 0.50f}, vec3{1.1f, 0.72f, 0.48f}, exp2(-20 * max(direction.y, 0.0f)));
  float towards_sun = saturate(dot(direction, kSun));
  return air + kSunlight * (0.15f * pow(towards_sun, 8) + 4 * pow(towards_sun, 300));
}

DEVICE_INLINE vec3 radiance(Ray ray) {
  vec3 sum = 0, weight = 1;
  for (int bounce = 0; bounce < 3 && largest(weight) > 0.05f; bounce++) {
    Hit hit = trace(ray);
    if (hit.shape == kNothing) return sum + weight * sky(ray.direction);

    float clarity = exp2(-0.0007f * hit.distance * hit.distance);
    sum += weight * (1 - clarity) * sky(ray.direction);
    weight *= clarity;

    vec3 p = ray.at(hit.distance);
    vec3 normal = hit.shape == kFloor ? vec3{0, 1, 0} : normal_at(p);
    p += normal * (4 * kTouching);
    vec3 colour = materials[hit.shape].colour;
    if (hit.shape == kFloor && (int(floor(p.x)) ^ int(floor(p.z))) & 1) colour *= 0.12f;

    vec3 light = vec3{0.28f, 0.36f, 0.52f} * sky_visible(p, normal);
    if (float facing = dot(normal, kSun); facing > 0) light += kSunlight * facing * sun_visible(p);
    sum += weight * colour * light;

    weight *= vec3(materials[hit.shape].reflectance);
    ray = {p, reflect(ray.direction, normal)};
  }
  return sum;
}

// `x` and `y` count from the picture's centre, in units of its height.
DEVICE_INLINE Ray camera(float x, float y) {
  vec3 eye = {3.0f, 2.35f, 6.2f};
  vec3 forward = normalize(vec3{0.05f, 0.85f, 0.3f} - eye);
  vec3 right = normalize(cross(forward, vec3{0, 1, 0}));
  return {eye, normalize(1.75f * forward + x * right + y * cross(right, forward))};
}

DEVICE_INLINE unsigned char to_byte(float light) { return 255 * pow(1 - exp2(-2.4f * light), 0.7f) + 0.5f; }

}  // namespace

// A block is 4 x N x M threads: four neighbouring lanes each take one sample of a pixel.
extern "C" __global__ void render(unsigned char* rgb, int width, int height) {
  int sample = threadIdx.x;
  int x = blockIdx.x * blockDim.y + threadIdx.y, y = blockIdx.y * blockDim.z + threadIdx.z;
  // No two samples share a row or a column of the pixel.
  float across = x + (sample + 0.5f) / 4, down = y + (((0x2031 >> 4 * sample) & 3) + 0.5f) / 4;
  vec3 light = radiance(camera((across - width / 2) / height, (height / 2 - down) / height));

  for (int mask = 1; mask < 4; mask *= 2)
    light += vec3{shuffle_xor(light.x, mask), shuffle_xor(light.y, mask), shuffle_xor(light.z, mask)};
  float channel = sample == 0 ? light.x : sample == 1 ? light.y : light.z;
  if (sample < 3 && x < width && y < height) rgb[3 * (y * width + x) + sample] = to_byte(channel / 4);
}
