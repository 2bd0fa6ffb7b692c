// Some instructions go wrong by themselves, with certain registers or modifiers, or under a certain EXEC. No wait
// helps.
//
// MFMA, SMFMAC and WMMA have no rule on EXEC: the manuals say that they ignore it. The loads that transpose their
// operands do have one.
#include "simulator/checks/hazard.h"

namespace regwave::sim {
namespace {

using enum Architecture;

bool shiftsByLastVgpr(const Wave &wave, const Footprint &shift) {
  constexpr unsigned Granule = 8;
  if (shift.reads.empty()) return false;
  const Use &amount = shift.reads.front();
  return amount.indexingBit == 0 && amount.end() == wave.registers.vgprs && amount.end() % Granule == 0;
}

bool overwritesFactor(const Wave &, const Footprint &mad) {
  return mad.reads.overlapping(mad.writes.front(), [](const Use &use) { return use.indexingBit < 2; });
}

bool hasInactiveLanes(const Wave &wave, const Footprint &) { return wave.exec() && wave.exec() != wave.allLanes(); }

bool usesDpp(const Wave &, const Footprint &footprint) { return footprint.is(kind::Dpp); }

constexpr const char *MovesOtherSource =
    "with this opcode the hardware applies DPP to the second source, not to the first as the manuals say";

struct Rule {
  Hardware hardware;
  uint64_t kinds;
  bool (*isBroken)(const Wave &, const Footprint &);
  const char *description;
};

// clang-format off
constexpr Rule Rules[] = {
  {{Cdna2, Cdna2}, kind::WideShift, shiftsByLastVgpr, "a 64-bit shift takes its amount from the wave's last VGPR"},
  {{Rdna3, Rdna3}, kind::WideMad, overwritesFactor, "the result of a 64-bit multiply-add overlaps one of its factors"},
  {{Cdna2, Rdna4}, kind::ReversedSubtraction, usesDpp, MovesOtherSource},
  {{Cdna2, Cdna4}, kind::ReversedShift, usesDpp, MovesOtherSource},
  {{Cdna2, Rdna4}, kind::Transposes, hasInactiveLanes, "a transposing matrix load needs every lane of EXEC"},
};
// clang-format on

class OperandChecker : public Checker {
public:
  OperandChecker(const Launch &launch, Collector &collector) : Checker("hazard", collector) {
    for (const Rule &rule : Rules)
      if (rule.hardware.runs(launch)) rules.push_back(&rule);
  }

  void workgroupStarted(std::span<const Wave>) override {}

  void issued(const Wave &wave, const Footprint &footprint) override {
    for (const Rule *rule : rules)
      if (footprint.is(rule->kinds) && rule->isBroken(wave, footprint))
        report(wave, footprint, std::nullopt, nullptr, [&] { return rule->description; });
  }

private:
  std::vector<const Rule *> rules;
};

} // namespace

std::unique_ptr<Checker> makeOperandChecker(const Launch &launch, Collector &collector) {
  return std::make_unique<OperandChecker>(launch, collector);
}

} // namespace regwave::sim
