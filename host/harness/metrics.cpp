#include "host/harness/metrics.h"

#include <algorithm>
#include <cmath>

namespace regwave {
namespace {

using Value = std::optional<double>;

template <auto Field> Value ofKernel(const KernelFigures &figures) { return figures.kernel.*Field; }
template <auto Field> Value ofResources(const KernelFigures &figures) { return figures.kernel.resources.*Field; }
Value wavesPerSimd(const KernelFigures &figures) { return figures.occupancy.waves; }

template <auto Field> Value ofExecution(const KernelFigures &figures) {
  return figures.execution ? Value(*figures.execution.*Field) : std::nullopt;
}

bool wasSimulated(const KernelFigures &figures) { return figures.execution && !figures.execution->measuredSeconds; }

template <auto Field> Value ofCounts(const KernelFigures &figures) {
  return wasSimulated(figures) ? Value(figures.execution->counts.*Field) : std::nullopt;
}

Value modelledSeconds(const KernelFigures &figures) {
  return wasSimulated(figures) ? Value(figures.execution->modelledSeconds) : std::nullopt;
}

Value measuredSeconds(const KernelFigures &figures) {
  return figures.execution && figures.execution->measuredSeconds > 0 ? figures.execution->measuredSeconds
                                                                     : std::nullopt;
}

using enum Metric::Unit;
using enum Metric::Better;
using sim::Counts;

// clang-format off
constexpr Metric Metrics[] = {
  {"vgprs",                 "VGPRs",     "",             Count,   Lower,  ofKernel<&Kernel::vgprs>},
  {"agprs",                 "AGPRs",     "",             Count,   Lower,  ofKernel<&Kernel::agprs>},
  {"sgprs",                 "SGPRs",     "",             Count,   Lower,  ofResources<&ResourceUse::sgprs>},
  {"scratch_bytes",         "scratch",   "bytes",        Count,   Lower,  ofKernel<&Kernel::scratchBytes>},
  {"vgpr_spills",           "VGPR",      "spills",       Count,   Lower,  ofKernel<&Kernel::vgprSpills>},
  {"sgpr_spills",           "SGPR",      "spills",       Count,   Lower,  ofKernel<&Kernel::sgprSpills>},
  {"lds_bytes",             "",          "",             Count,   Lower,  ofResources<&ResourceUse::ldsBytes>},
  {"occupancy",             "occupancy", "",             Count,   Higher, wavesPerSimd},
  {"launches",              "",          "",             Count,   Lower,  ofExecution<&Execution::launches>},
  {"waves",                 "",          "",             Count,   Lower,  ofCounts<&Counts::waves>},
  {"instructions",          "executed",  "instructions", Count,   Lower,  ofCounts<&Counts::instructions>},
  {"matrix_instructions",   "",          "",             Count,   Lower,  ofCounts<&Counts::matrixInstructions>},
  {"agpr_copies",           "",          "",             Count,   Lower,  ofCounts<&Counts::agprCopies>},
  {"global_traffic_bytes",  "",          "",             Bytes,   Lower,  ofCounts<&Counts::globalBytes>},
  {"lds_traffic_bytes",     "",          "",             Bytes,   Lower,  ofCounts<&Counts::ldsBytes>},
  {"scratch_traffic_bytes", "scratch",   "traffic",      Bytes,   Lower,  ofCounts<&Counts::scratchBytes>},
  {"modelled_seconds",      "modelled",  "time",         Seconds, Lower,  modelledSeconds},
  {"measured_seconds",      "measured",  "time",         Seconds, Lower,  measuredSeconds},
};
// clang-format on

} // namespace

std::string Metric::label() const {
  if (!heading.empty()) return std::string(heading) + (subheading.empty() ? "" : " ") + std::string(subheading);
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  return words;
}

double Metric::resolution() const { return unit == Seconds ? sim::TimingResolution : 0; }

Change changeOf(const Metric &metric, double before, double after) {
  if (after == before) return Change::Same;
  if (std::abs(after - before) < metric.resolution() * before) return Change::Inconclusive;
  return (after > before) == (metric.better == Higher) ? Change::Helped : Change::Hurt;
}

std::span<const Metric> allMetrics() { return Metrics; }

const Metric &timeMetricOf(const KernelFigures &figures) {
  for (const Metric &metric : Metrics)
    if (metric.unit == Seconds && metric.of(figures)) return metric;
  throw Error(Status::BadInput, figures.kernel.readableName() + " was not launched, so it has no time");
}

const Metric &metricNamed(std::string_view key) {
  for (const Metric &metric : Metrics)
    if (metric.key == key) return metric;
  std::string message = "unknown figure '" + std::string(key) + "'; use one of";
  for (const Metric &metric : Metrics) message.append(" ").append(metric.key);
  throw Error(Status::BadInput, message);
}

} // namespace regwave
