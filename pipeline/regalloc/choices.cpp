#include "pipeline/regalloc/choices.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regwave {
namespace {

/// "greedy<sgpr>,greedy<wwm>,greedy<vgpr>"
std::string forEveryPhase(StringRef allocator) {
  return join(map_range(Phases, [&](const Phase &phase) { return (allocator + "<" + phase.filter + ">").str(); }), ",");
}

Expected<Allocator> allocatorNamed(StringRef name, const Phase &phase) {
  if (name == "default") return Allocator::Default;
  if (name == "greedy") return Allocator::Greedy;
  if (name == "fast" || name == "regallocfast") return Allocator::Fast;
  if (name == "basic")
    return createStringError("basic exists only in the legacy pass manager; type -mllvm -" + phase.filter +
                             "-regalloc=basic and no -npm option");
  return createStringError("unknown allocator '" + name + "'; type default, greedy or fast");
}

Expected<const Phase &> phaseNamed(StringRef filter) {
  for (const Phase &phase : Phases)
    if (phase.filter == filter) return phase;
  return createStringError("unknown filter '" + filter + "'; type one of " +
                           join(map_range(Phases, [](const Phase &phase) { return phase.filter; }), ", "));
}

} // namespace

Error AllocatorChoices::choose(const Phase &phase, StringRef name) {
  Expected<Allocator> allocator = allocatorNamed(name, phase);
  if (!allocator) return allocator.takeError();
  std::optional<Allocator> &slot = named[&phase - Phases.data()];
  if (slot)
    return createStringError("the " + phase.filter + " phase is named twice; give it one allocator, in -" +
                             phase.filter + "-regalloc-npm or in -regalloc-npm");
  slot = *allocator;
  return Error::success();
}

/// One of "fast<wwm>" and "regallocfast<filter=sgpr;no-clear-vregs>".
Error AllocatorChoices::chooseFromElement(StringRef element) {
  auto [name, parameters] = element.split('<');
  if (name != element && !parameters.consume_back(">"))
    return createStringError("'" + element + "' lacks its '>'; type a list such as '" + forEveryPhase("greedy") + "'");

  // Whether virtual registers are cleared follows from the phase's place, so that parameter only has to agree.
  SmallVector<StringRef> filters;
  parameters.split(filters, ';', -1, /*KeepEmpty=*/false);
  const bool keepsVirtualRegisters = is_contained(filters, "no-clear-vregs");
  erase(filters, "no-clear-vregs");
  for (StringRef &filter : filters) filter.consume_front("filter=");

  if (filters.size() != 1 || filters.front() == "all") {
    if (Error unknown = allocatorNamed(name, Phases.back()).takeError()) return unknown;
    return createStringError("'" + element + "' must name one phase, because no allocator can take all classes of " +
                             "AMDGPU's registers at once; type -regalloc-npm='" +
                             forEveryPhase(name == "regallocfast" ? "fast" : name) + "'");
  }
  Expected<const Phase &> phase = phaseNamed(filters.front());
  if (!phase) return phase.takeError();
  if (keepsVirtualRegisters && &*phase == &Phases.back())
    return createStringError("the last phase must clear the virtual registers; drop no-clear-vregs from '" + element +
                             "'");
  return choose(*phase, name);
}

Error AllocatorChoices::chooseFromList(StringRef list) {
  if (list == "default") return Error::success();
  for (StringRef element : split(list, ','))
    if (Error error = chooseFromElement(element.trim())) return error;
  return Error::success();
}

Allocators AllocatorChoices::allocators() const {
  Allocators allocators;
  for (auto [allocator, choice] : zip_equal(allocators, named)) allocator = choice.value_or(Allocator::Default);
  return allocators;
}

} // namespace regwave
