#include "host/harness/metrics.h"
#include "host/report/report.h"

#include "llvm/Support/JSON.h"

namespace regwave {
namespace {

using llvm::json::OStream;

constexpr int FormatVersion = 1;

/// Paths and programs' output may be in any encoding, and JSON is UTF-8.
std::string text(llvm::StringRef bytes) { return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes); }

template <class Range, class Write> void writeObjects(OStream &json, llvm::StringRef key, Range &&range, Write write) {
  json.attributeArray(key, [&] {
    for (const auto &element : range) json.object([&] { write(element); });
  });
}

void writeKernel(OStream &json, const KernelFigures &figures) {
  json.attribute("name", text(figures.kernel.readableName()));
  json.attribute("symbol", text(figures.kernel.name));
  json.attribute("wave_size", figures.kernel.resources.waveSize);
  json.attribute("dynamic_stack", figures.kernel.usesDynamicStack);
  json.attribute("occupancy_limit", text(nameOf(figures.occupancy.limit)));
  for (const Metric &metric : allMetrics()) {
    const std::optional<double> value = metric.of(figures);
    if (!value) continue;
    if (metric.unit != Metric::Seconds) {
      json.attribute(metric.key, static_cast<uint64_t>(*value));
      continue;
    }
    // More digits would be noise in a diff.
    json.attributeBegin(metric.key);
    json.rawValue(llvm::formatv("{0:e6}", *value).str());
    json.attributeEnd();
  }
}

void writeKernels(OStream &json, const std::vector<KernelFigures> &kernels) {
  writeObjects(json, "kernels", kernels, [&](const KernelFigures &figures) { writeKernel(json, figures); });
}

void writeCell(OStream &json, const Cell &cell) {
  json.attribute("subject", text(cell.subject));
  json.attribute("mode", cell.mode);
  json.attribute("target", cell.target);
  json.attribute("outcome", text(nameOf(cell.verdict.outcome)));
  if (!cell.verdict.passed()) json.attribute("reason", text(cell.verdict.reason));
  if (!cell.unmetExpectations.empty()) json.attribute("unmet_expectations", cell.unmetExpectations);
  writeKernels(json, cell.kernels);
}

std::string document(llvm::StringRef format, llvm::function_ref<void(OStream &)> writeBody) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  OStream json(stream, 2);
  json.object([&] {
    json.attribute("format", format);
    json.attribute("version", FormatVersion);
    writeBody(json);
  });
  return result + "\n";
}

} // namespace

std::string statsAsJson(std::span<const TargetFigures> targets) {
  return document("regwave-stats", [&](OStream &json) {
    writeObjects(json, "code_objects", targets, [&](const TargetFigures &figures) {
      json.attribute("target", text(figures.target));
      writeKernels(json, figures.kernels);
    });
  });
}

std::string cellsAsJson(std::span<const Cell> cells, const Modes &modes, const std::string &compilerVersion) {
  return document("regwave-results", [&](OStream &json) {
    json.attribute("regwave", REGWAVE_VERSION);
    json.attribute("compiler", text(compilerVersion));
    json.attribute("device", "simulator");
    writeObjects(json, "modes", modes, [&](const Mode *mode) {
      json.attribute("name", mode->name);
      json.attribute("baseline", mode->baseline);
      json.attribute("flags", mode->flags);
    });
    writeObjects(json, "cells", cells, [&](const Cell &cell) { writeCell(json, cell); });
  });
}

} // namespace regwave
