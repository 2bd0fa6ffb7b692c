// Each work-item finds the Levenshtein distance from one query to its own text, with one row of the table at a time.
#include "kernels/device_code.h"

constexpr unsigned MaxQuery = 47;

/// Letter i of a work-item's text is at i * items + item. The texts differ in length.
extern "C" __global__ __launch_bounds__(256) void edit_distance(uint32_t *__restrict__ distances,
                                                                const uint32_t *__restrict__ query,
                                                                unsigned queryLength, const uint8_t *__restrict__ texts,
                                                                const uint32_t *__restrict__ lengths, unsigned items) {
  const unsigned item = globalIndex();
  if (item >= items) return;
  REGWAVE_VGPR uint32_t row[MaxQuery + 1];
  for (unsigned j = 0; j <= queryLength; ++j) row[j] = j;
  for (unsigned i = 0; i < lengths[item]; ++i) {
    const uint32_t letter = texts[i * items + item];
    uint32_t diagonal = i, left = row[0] = i + 1;
    for (unsigned j = 1; j <= queryLength; ++j) {
      const uint32_t above = row[j];
      row[j] = left = min(min(left, above) + 1, diagonal + (letter != query[j - 1]));
      diagonal = above;
    }
  }
  distances[item] = row[queryLength];
}
