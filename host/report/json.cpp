#include "host/report/figures.h"
#include "host/report/report.h"

#include "llvm/Support/JSON.h"

namespace regwave {
namespace {

using llvm::json::OStream;

constexpr int FormatVersion = 1;

template <class Range, class Write> void writeObjects(OStream &json, llvm::StringRef key, Range &&range, Write write) {
  json.attributeArray(key, [&] {
    for (const auto &element : range) json.object([&] { write(element); });
  });
}

void writeTexts(OStream &json, llvm::StringRef key, const std::vector<std::string> &texts) {
  json.attributeArray(key, [&] {
    for (const std::string &text : texts) json.value(asUtf8(text));
  });
}

/// More digits would be noise in a diff.
void writeSeconds(OStream &json, llvm::StringRef key, double seconds) {
  json.attributeBegin(key);
  json.rawValue(llvm::formatv("{0:e6}", seconds).str());
  json.attributeEnd();
}

void writeCauses(OStream &json, const sim::Breakdown &breakdown) {
  if (sim::totalOf(breakdown) == 0) return;
  json.attributeObject("modelled_seconds_by_cause", [&] {
    for (auto [cause, seconds] : llvm::enumerate(breakdown))
      if (seconds > 0) writeSeconds(json, nameOf(static_cast<sim::Cause>(cause)), seconds);
  });
}

void writeKernel(OStream &json, const KernelFigures &figures) {
  json.attribute("name", asUtf8(figures.kernel.readableName()));
  json.attribute("symbol", asUtf8(figures.kernel.name));
  json.attribute("wave_size", figures.kernel.resources.waveSize);
  json.attribute("dynamic_stack", figures.kernel.usesDynamicStack);
  json.attribute("occupancy_limit", asUtf8(nameOf(figures.occupancy.limit)));
  for (const Metric &metric : allMetrics()) {
    const std::optional<double> value = metric.of(figures);
    if (!value) continue;
    if (metric.unit == Metric::Seconds)
      writeSeconds(json, metric.key, *value);
    else
      json.attribute(metric.key, static_cast<uint64_t>(*value));
  }
  if (figures.execution) writeCauses(json, figures.execution->breakdown);
  if (!figures.listing.empty()) json.attribute("listing", figures.listing);
}

void writeCell(OStream &json, const Cell &cell) {
  json.attribute("subject", asUtf8(cell.subject));
  json.attribute("mode", cell.mode);
  json.attribute("target", cell.target);
  json.attribute("outcome", asUtf8(nameOf(cell.verdict.outcome)));
  if (!cell.verdict.passed()) json.attribute("reason", asUtf8(cell.verdict.reason));
  if (!cell.unmetExpectations.empty()) json.attribute("unmet_expectations", cell.unmetExpectations);
  writeObjects(json, "kernels", cell.kernels, [&](const KernelFigures &figures) { writeKernel(json, figures); });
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
      json.attribute("target", asUtf8(figures.target));
      writeObjects(json, "kernels", figures.kernels, [&](const KernelFigures &kernel) {
        writeKernel(json, kernel);
        json.attribute("occupancy_in_remark", kernel.occupancyInRemark);
      });
    });
  });
}

std::string cellsAsJson(std::span<const Cell> cells, const Modes &modes, const Provenance &provenance) {
  return document("regwave-results", [&](OStream &json) {
    json.attribute("regwave", REGWAVE_VERSION);
    json.attribute("compiler", asUtf8(provenance.compiler));
    json.attribute("device", asUtf8(provenance.device));
    if (!provenance.revision.empty()) json.attribute("revision", asUtf8(provenance.revision));
    if (!provenance.date.empty()) json.attribute("date", provenance.date);
    if (!provenance.flags.empty()) writeTexts(json, "flags", provenance.flags);
    if (!provenance.arguments.empty()) writeTexts(json, "arguments", provenance.arguments);
    writeObjects(json, "modes", modes, [&](const Mode *mode) {
      json.attribute("name", mode->name);
      json.attribute("baseline", mode->baseline);
      writeTexts(json, "flags", mode->flags);
      if (!mode->compiler.empty()) json.attribute("compiler", asUtf8(mode->compiler));
    });
    writeObjects(json, "cells", cells, [&](const Cell &cell) { writeCell(json, cell); });
  });
}

} // namespace regwave
