#include "host/tools/tune/search.h"

#include "llvm/ADT/STLExtras.h"

namespace regwave {
namespace {

Choices withPass(Choices choices, const char *feature) {
  if (!llvm::is_contained(*choices.passes, feature)) choices.passes->emplace_back(feature);
  return choices;
}

Choices withBound(Choices choices, std::optional<unsigned> bound) {
  choices.launchBound = bound;
  return choices;
}

/// Less is better, in this order.
auto wasteOf(const KernelFigures &figures) {
  return std::tuple(figures.at("scratch_bytes"), figures.at("vgpr_spills"), figures.at("sgpr_spills"));
}

} // namespace

KernelSearch::KernelSearch(const Gpu &gpu, const KernelFigures &stock, unsigned largestWorkgroup)
    : stock(stock), gpu(&gpu), largestWorkgroup(largestWorkgroup), bestFigures(stock) {
  mayUseMfma = gpu.hasAgprs() && stock[metricNamed("matrix_instructions")].value_or(1) > 0;
  if (largestWorkgroup > 0 && largestWorkgroup < stock.resources.maxWorkgroupSize) bound = largestWorkgroup;
}

// Waves come in whole workgroups, and here their size is known.
unsigned KernelSearch::nextOccupancy() const {
  ResourceUse use = bestFigures.resources;
  if (largestWorkgroup > 0) use.minWorkgroupSize = use.maxWorkgroupSize = largestWorkgroup;
  return occupancyStep(*gpu, use, occupancy(*gpu, use).waves + 1);
}

std::vector<Choices> KernelSearch::turn(Knob knob, const Choices &from) const {
  const auto [scratchBytes, vgprSpills, sgprSpills] = wasteOf(bestFigures);
  std::vector<Choices> turned;
  switch (knob) {
  case Bound: return {from};
  case Arrays:
    if (scratchBytes > 0) turned.push_back(withPass(from, ArraysFeature));
    break;
  case Remat:
    if (vgprSpills + sgprSpills > 0 || nextOccupancy() > 0) turned.push_back(withPass(from, RematFeature));
    break;
  case MfmaForm:
    if (mayUseMfma)
      for (const char *form : {"auto", "vgpr", "agpr"})
        turned.emplace_back(withPass(from, MfmaFeature)).mfmaForm = form;
    break;
  case Occupancy:
    // The next step, or as many registers as there are for a kernel that its source holds to too few.
    if (nextOccupancy() > 0 && vgprSpills == 0)
      turned.emplace_back(withPass(from, RematFeature)).occupancy = nextOccupancy();
    if (vgprSpills > 0 && bestFigures.at("occupancy") > 1) turned.emplace_back(from).occupancy = 1;
    break;
  case Scheduling:
    // Rematerialisation plans for the schedule that it will get, so it may gain here where it did not before.
    if (vgprSpills > 0)
      for (const char *scheduler : std::span(Schedulers).first(2))
        turned.emplace_back(withPass(from, RematFeature)).scheduler = scheduler;
    break;
  case Allocation:
    if (sgprSpills > 0) turned.emplace_back(from).allocators.front() = Allocator::Fast;
    if (vgprSpills > 0) turned.emplace_back(from).allocators.back() = Allocator::Fast;
    break;
  case NoBound: return {withBound(from, std::nullopt)};
  case Done: break;
  }
  return turned;
}

std::optional<Choices> KernelSearch::propose() {
  while (!pending.empty() || nextKnob != Done) {
    if (pending.empty()) {
      // A bound that gains nothing alone may still give a pass the registers that it needs.
      const Knob knob = static_cast<Knob>(nextKnob++);
      llvm::append_range(pending, turn(knob, withBound(bestChoices, bound)));
      const bool boundHurts = !boundAlone || boundAlone->seconds() > stock.seconds();
      if (boundHurts && !bestChoices.launchBound) llvm::append_range(pending, turn(knob, bestChoices));
      continue;
    }
    Choices choices = std::move(pending.front());
    pending.pop_front();
    if (!llvm::is_contained(tried, choices)) return tried.emplace_back(std::move(choices));
  }
  return std::nullopt;
}

bool KernelSearch::isBetter(const Choices &choices, const KernelFigures &figures) const {
  if (figures.seconds() > stock.seconds()) return false;
  const Change change = changeOf(*stock.timeMetric(), bestFigures.seconds(), figures.seconds());
  if (change == Change::Helped || change == Change::Hurt) return change == Change::Helped;
  if (wasteOf(figures) != wasteOf(bestFigures)) return wasteOf(figures) < wasteOf(bestFigures);
  // A bound restricts the program, so it stays only for a reason.
  return choices == withBound(bestChoices, std::nullopt);
}

void KernelSearch::consider(const Choices &choices, const KernelFigures &figures) {
  if (choices == withBound(StockChoices, bound)) boundAlone = figures;
  if (!isBetter(choices, figures)) return;
  bestChoices = choices;
  bestFigures = figures;
}

void KernelSearch::giveUp() {
  bestChoices = StockChoices;
  bestFigures = stock;
}

} // namespace regwave
