#include "target/card.h"

#include <stdexcept>

namespace regwave {
namespace {

// clang-format off
constexpr Card Cards[] = {
  // GPU      units  clock  memory bus   GB/s  L2
  {"gfx90a",  104,   1700,  1600,  4096, 1600, 8}, // MI210
  {"gfx942",  304,   2100,  1300,  8192, 5300, 4}, // MI300X
  {"gfx950",  256,   2400,  2000,  8192, 8000, 4}, // MI355X
  {"gfx1100", 48,    2500,  1250,  384,  960,  6}, // RX 7900 XTX
  {"gfx1200", 16,    3130,  1250,  128,  320,  4}, // RX 9060 XT
  {"gfx1201", 32,    2970,  1250,  256,  640,  8}, // RX 9070 XT
};
// clang-format on

} // namespace

const Card &cardOf(const Gpu &gpu) {
  for (const Card &card : Cards)
    if (card.gpu == gpu.name) return card;
  throw std::logic_error(std::string(gpu.name) + " has no card");
}

} // namespace regwave
