#include "kernels/check.h"

#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace regwave::suite {
namespace {

size_t compared = 0;

std::vector<const Registration *> &registered() {
  static std::vector<const Registration *> all;
  return all;
}

} // namespace

Registration::Registration(SuiteKernel described, Check check, const char *file)
    : kernel(std::move(described)), check(check) {
  kernel.feature = Path(file).parent_path().filename();
  kernel.name = Path(file).stem();
  registered().push_back(this);
}

std::vector<const Registration *> registrations() {
  std::ranges::sort(registered(), {},
                    [](const auto *entry) { return std::tie(entry->kernel.feature, entry->kernel.name); });
  return registered();
}

std::vector<uint32_t> randomWords(size_t count, uint32_t seed) {
  std::vector<uint32_t> words(count);
  std::ranges::generate(words, std::mt19937(seed));
  return words;
}

std::vector<float> randomFloats(size_t count, uint32_t seed) {
  std::vector<float> values;
  values.reserve(count);
  for (uint32_t word : randomWords(count, seed)) values.push_back(static_cast<int32_t>(word) * 0x1p-31f);
  return values;
}

std::vector<double> multiply(const std::vector<double> &a, const std::vector<double> &b, size_t depth) {
  const size_t rows = a.size() / depth, columns = b.size() / depth;
  std::vector<double> product(rows * columns);
  for (size_t row = 0; row < rows; ++row)
    for (size_t k = 0; k < depth; ++k)
      for (size_t column = 0; column < columns; ++column)
        product[row * columns + column] += a[row * depth + k] * b[k * columns + column];
  return product;
}

void expectNear(const std::vector<double> &actual, const std::vector<double> &expected, double tolerance) {
  if (actual.size() != expected.size()) throw Error(Status::BadInput, "a result and its reference differ in size");
  compared += actual.size();
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const bool isNear = std::abs(actual[i] - expected[i]) <= tolerance;
    if (!isNear && wrong++ == 0) first = i;
  }
  if (wrong == 0) return;
  char report[200];
  std::snprintf(report, sizeof report, "%zu of %zu elements are wrong; element %zu is %.10g, and should be %.10g",
                wrong, actual.size(), first, actual[first], expected[first]);
  throw Error(Status::Finding, report);
}

size_t comparedElements() { return compared; }

} // namespace regwave::suite
