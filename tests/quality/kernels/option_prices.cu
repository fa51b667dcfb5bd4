// Prices of options by the formula of Black and Scholes.
//! launch 4 256
//! in f32[1024] 5 30
//! in f32[1024] 1 100
//! in f32[1024] 0.25 10
//! out f32[1024]
//! out f32[1024]
//! f32 0.02
//! f32 0.3
//! i32 1024
#include "dialect.h"

// Abramowitz and Stegun, 26.2.17.
INLINE float normal_below(float x) {
  float t = 1 / (1 + 0.2316419f * fabsf(x));
  float series = t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

KERNEL option_prices(const float *spots, const float *strikes, const float *terms, float *calls, float *puts,
                     float rate, float volatility, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  float spot = spots[i], strike = strikes[i], term = terms[i], spread = volatility * sqrtf(term);
  float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * term) / spread;
  float present = strike * expf(-rate * term), call = spot * normal_below(d) - present * normal_below(d - spread);
  calls[i] = call, puts[i] = call + present - spot;
}
