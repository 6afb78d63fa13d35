/* The generator that defines the NAS problems, as in NasRandom.java. */
#ifndef NAS_RANDOM_H
#define NAS_RANDOM_H

#include <stdint.h>

#define NAS_MULTIPLIER UINT64_C(1220703125)
#define NAS_MASK ((UINT64_C(1) << 46) - 1)

/* Returns the state of a generator with this seed after so many draws. */
static inline uint64_t random_after(uint64_t seed, uint64_t draws) {
  for (uint64_t power = NAS_MULTIPLIER; draws > 0; draws >>= 1) {
    if (draws & 1) seed = seed * power & NAS_MASK;
    power = power * power & NAS_MASK;
  }
  return seed;
}

static inline double random_next(uint64_t *state) {
  *state = *state * NAS_MULTIPLIER & NAS_MASK;
  return (int64_t)*state * 0x1p-46;
}

#endif
