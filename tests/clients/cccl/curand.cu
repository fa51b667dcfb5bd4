// Each of cuRAND's generators on the device, against the same generator on the host.
#include <curand_kernel.h>

#include "cases.h"

#define CURAND(call)                                                  \
  do {                                                                \
    if (curandStatus_t status = (call)) FAIL("%s gave %d", #call, status); \
  } while (0)

constexpr int kDimensions = 3, kSeed = 1234;
// Normal numbers come in pairs, and quasirandom ones in all dimensions.
constexpr int kDrawn = 2 * kDimensions * 3001;

bool is_quasirandom(curandRngType_t type) { return type >= CURAND_RNG_QUASI_DEFAULT; }

bool has_64_bits(curandRngType_t type) { return type >= CURAND_RNG_QUASI_SOBOL64; }

class Twins {
 public:
  explicit Twins(curandRngType_t type) {
    CURAND(curandCreateGenerator(&device_, type));
    CURAND(curandCreateGeneratorHost(&host_, type));
    for (auto generator : {device_, host_})
      CURAND(is_quasirandom(type) ? curandSetQuasiRandomGeneratorDimensions(generator, kDimensions)
                                  : curandSetPseudoRandomGeneratorSeed(generator, kSeed));
  }

  ~Twins() {
    for (auto generator : {device_, host_}) CURAND(curandDestroyGenerator(generator));
  }

  void skip(unsigned long long count) {
    for (auto generator : {device_, host_}) CURAND(curandSetGeneratorOffset(generator, count));
  }

  // Draws twice, since the second call starts from the state that the first has stored.
  template <typename T, typename... Parameters>
  void compare(const char* what, double absolute, double relative,
               curandStatus_t (*draw)(curandGenerator_t, T*, size_t, Parameters...),
               std::common_type_t<Parameters>... parameters) {
    for (int round = 0; round < 2; round++) {
      DeviceArray<T> device(kDrawn);
      std::vector<T> expected(kDrawn);
      CURAND(draw(device_, device, kDrawn, parameters...));
      CURAND(draw(host_, expected.data(), kDrawn, parameters...));
      auto actual = device.read();
      for (int i = 0; i < kDrawn; i++)
        expect_near(what, i, actual[i], expected[i], absolute + relative * std::fabs(double(expected[i])));
    }
  }

  // For draws that are a function of one word each, which `exact` computes from the host's.
  template <typename Exact, typename Draw>
  void compare_with(Exact exact, const char* what, double absolute, double relative, Draw draw,
                    double deviation) {
    DeviceArray<double> device(kDrawn);
    std::vector<unsigned> words(kDrawn);
    CURAND(draw(device_, device, kDrawn, 0, deviation));
    CURAND(curandGenerate(host_, words.data(), kDrawn));
    auto actual = device.read();
    for (int i = 0; i < kDrawn; i++) {
      double expected = exact(words[i]);
      expect_near(what, i, actual[i], expected, absolute + relative * std::fabs(expected));
    }
  }

 private:
  curandGenerator_t device_, host_;
};

void bits(Twins& twins, curandRngType_t type) {
  if (has_64_bits(type))
    twins.compare("bits", 0, 0, curandGenerateLongLong);
  else
    twins.compare("bits", 0, 0, curandGenerate);
}

// A normal number is a radius times a sine. The radius is at most sqrt(-2 ln u) for the least u.
// The angle, up to 2 pi, is rounded once on the device and twice on the host, which is 8 roundoffs.
// The device's fast sine adds 12, and the logarithm, root and product of both sides 12.
constexpr double kNormalFloat = 6.8 * 32 * 0x1p-24, kNormalDouble = 8.7 * 32 * 0x1p-53;

// The normal distribution's quantile of the middle of a word's share of (0, 1), by bisection.
long double quantile(unsigned word) {
  long double low = -8, high = 8, share = (word + 0.5L) / 0x1p32L;
  for (int step = 0; step < 64; step++) {
    long double middle = (low + high) / 2, tail = erfcl(fabsl(middle) / sqrtl(2)) / 2;
    (middle < 0 ? tail < share : tail > 1 - share) ? low = middle : high = middle;
  }
  return low;
}

void normal_doubles(Twins& twins, curandRngType_t type) {
  if (type == CURAND_RNG_PSEUDO_MTGP32) {
    // The host's generator gives these with only the precision of floats.
    auto exponential = [](unsigned word) { return expl(quantile(word) / 2); };
    twins.compare_with(quantile, "normal double", kNormalDouble, 0, curandGenerateNormalDouble, 1);
    twins.compare_with(exponential, "log-normal double", 0, kNormalDouble, curandGenerateLogNormalDouble, 0.5);
    return;
  }
  twins.compare("normal double", kNormalDouble, 0, curandGenerateNormalDouble, 0, 1);
  twins.compare("log-normal double", 0, kNormalDouble, curandGenerateLogNormalDouble, 0, 0.5);
}

void distributions(curandRngType_t type) {
  Twins twins(type);
  bits(twins, type);
  twins.compare("uniform float", 0, 0, curandGenerateUniform);
  twins.compare("uniform double", 0, 0, curandGenerateUniformDouble);
  twins.compare("normal float", kNormalFloat, 0, curandGenerateNormal, 0, 1);
  // Half the exponent's error, and the exponentials' own, which are far less.
  twins.compare("log-normal float", 0, kNormalFloat, curandGenerateLogNormal, 0, 0.5);
  normal_doubles(twins, type);
  twins.compare("Poisson", 0, 0, curandGeneratePoisson, 37.5);
}

void far_ahead(curandRngType_t type) {
  Twins twins(type);
  twins.skip(1000000007);
  bits(twins, type);
}

template <typename State>
__global__ void draw_from_subsequences(unsigned* numbers, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  State state;
  curand_init(kSeed, i, 0, &state);
  numbers[i] = curand(&state);
}

// cuRAND's manual says that the library's first numbers are the first of each subsequence.
template <typename State>
void in_a_kernel(curandRngType_t type) {
  const int count = 1001;
  DeviceArray<unsigned> actual(count);
  draw_from_subsequences<State><<<blocks_for(count, 96), 96>>>(actual, count);
  std::vector<unsigned> expected(count);
  curandGenerator_t host;
  CURAND(curandCreateGeneratorHost(&host, type));
  CURAND(curandSetPseudoRandomGeneratorSeed(host, kSeed));
  CURAND(curandGenerate(host, expected.data(), count));
  expect_equal("numbers", actual.read(), expected);
}

Cases cases() {
  const std::map<std::string, curandRngType_t> types = {
      {"XORWOW", CURAND_RNG_PSEUDO_XORWOW},
      {"MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A},
      {"MTGP32", CURAND_RNG_PSEUDO_MTGP32},
      {"MT19937", CURAND_RNG_PSEUDO_MT19937},
      {"Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
      {"Sobol32", CURAND_RNG_QUASI_SOBOL32},
      {"Sobol64", CURAND_RNG_QUASI_SOBOL64},
      {"ScrambledSobol32", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32},
      {"ScrambledSobol64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64},
  };
  Cases all = {
      {"XORWOW-in_a_kernel", [] { in_a_kernel<curandStateXORWOW_t>(CURAND_RNG_PSEUDO_XORWOW); }},
      {"MRG32k3a-in_a_kernel", [] { in_a_kernel<curandStateMRG32k3a_t>(CURAND_RNG_PSEUDO_MRG32K3A); }},
  };
  for (const auto& entry : types) {
    curandRngType_t type = entry.second;
    all[entry.first + "-distributions"] = [=] { distributions(type); };
    // The Mersenne Twisters take no offset.
    if (type != CURAND_RNG_PSEUDO_MTGP32 && type != CURAND_RNG_PSEUDO_MT19937)
      all[entry.first + "-offset"] = [=] { far_ahead(type); };
  }
  return all;
}
