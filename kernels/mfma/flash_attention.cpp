#include "kernels/mfma/gemm_host.h"

#include <numeric>
#include <span>

namespace regwave::suite {
namespace {

// The reference takes the softmax of whole rows.
void check(Device &device) {
  constexpr unsigned Queries = 96, Length = 128, Width = 64;
  const RandomElements<F16> queries(Queries * Width, 1), keys(Length * Width, 2), values(Length * Width, 3);
  std::vector<double> weights = multiply(queries.values, transposed(keys.values, Length), Width);
  for (unsigned query = 0; query < Queries; ++query) {
    const std::span row(&weights[query * Length], Length);
    for (double &score : row) score = std::exp(score / std::sqrt(Width));
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double &weight : row) weight /= total;
  }
  const auto out = device.output<float>(Queries * Width);
  device.launch(Queries / 32, 64, out, device.upload(queries.stored), device.upload(keys.stored),
                device.upload(transposed(values.stored, Length)), Length);
  // The kernel rounds its weights to half precision.
  expectNear(out, multiply(weights, values.values, Length), 2e-4);
}

const Registration Kernel({.summary = "Flash attention with MFMA", .targets = AllCdna, .expectations = needsNoAgprs()},
                          check);

} // namespace
} // namespace regwave::suite
