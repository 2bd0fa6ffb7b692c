// What a journal keeps of a suite: all that tables, JSON and the dashboard show.
#pragma once

#include "host/harness/cluster/stored.h"
#include "host/harness/modes.h"
#include "host/harness/provenance.h"

namespace regwave::cluster {

struct SuiteSummary {
  std::vector<Mode> modes;
  Provenance provenance;
};

template <>
inline constexpr auto StoredFields<Mode> = [](auto &mode, auto field) {
  field("name", mode.name);
  field("baseline", mode.baseline);
  field("flags", mode.flags);
  field("compiler", mode.compiler);
};

template <>
inline constexpr auto StoredFields<SuiteSummary> = [](auto &summary, auto field) {
  field("modes", summary.modes);
  field("compiler", summary.provenance.compiler);
  field("device", summary.provenance.device);
  field("revision", summary.provenance.revision);
};

template <>
inline constexpr auto StoredFields<Execution> = [](auto &execution, auto field) {
  field("launches", execution.launches);
  field("waves", execution.counts.waves);
  field("instructions", execution.counts.instructions);
  field("matrix_instructions", execution.counts.matrixInstructions);
  field("agpr_copies", execution.counts.agprCopies);
  field("global_traffic_bytes", execution.counts.globalBytes);
  field("lds_traffic_bytes", execution.counts.ldsBytes);
  field("scratch_traffic_bytes", execution.counts.scratchBytes);
  field("modelled_seconds", execution.modelledSeconds);
  field("modelled_seconds_by_cause", execution.breakdown);
  field("measured_seconds", execution.measuredSeconds);
};

template <> inline constexpr auto LastValue<OccupancyLimit> = OccupancyLimit::WorkgroupSize;

template <>
inline constexpr auto StoredFields<KernelFigures> = [](auto &figures, auto field) {
  field("symbol", figures.kernel.name);
  field("wave_size", figures.kernel.resources.waveSize);
  field("vgprs", figures.kernel.vgprs);
  field("agprs", figures.kernel.agprs);
  field("sgprs", figures.kernel.resources.sgprs);
  field("scratch_bytes", figures.kernel.scratchBytes);
  field("dynamic_stack", figures.kernel.usesDynamicStack);
  field("vgpr_spills", figures.kernel.vgprSpills);
  field("sgpr_spills", figures.kernel.sgprSpills);
  field("lds_bytes", figures.kernel.resources.ldsBytes);
  field("occupancy", figures.occupancy.waves);
  field("occupancy_limit", figures.occupancy.limit);
  field("execution", figures.execution);
  field("listing", figures.listing);
};

template <>
inline constexpr auto StoredFields<Cell> = [](auto &cell, auto field) {
  field("subject", cell.subject);
  field("mode", cell.mode);
  field("baseline", cell.baseline);
  field("target", cell.target);
  field("gpu", cell.gpu);
  field("verdict", cell.verdict);
  field("unmet_expectations", cell.unmetExpectations);
  field("kernels", cell.kernels);
};

} // namespace regwave::cluster
