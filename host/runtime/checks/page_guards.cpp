#include "host/runtime/checks/page_guards.h"

#include "simulator/memory.h"

#include <algorithm>
#include <array>
#include <sys/mman.h>

namespace regwave::hip {
namespace {

using enum Guard::Kind;

Guard::Kind kindAt(const std::map<uint64_t, Guard::Kind> &kinds, uint64_t address) {
  const auto next = kinds.upper_bound(address);
  return next == kinds.begin() ? None : std::prev(next)->second;
}

std::map<uint64_t, Guard::Kind> flatten(std::span<const Guard> guards) {
  std::map<uint64_t, std::array<int, 4>> steps;
  for (const auto &[pages, kind] : guards) {
    ++steps[pages.first][static_cast<unsigned>(kind)];
    --steps[pages.end][static_cast<unsigned>(kind)];
  }
  std::map<uint64_t, Guard::Kind> kinds;
  std::array<int, 4> depths{};
  auto isIn = [&](Guard::Kind kind) { return depths[static_cast<unsigned>(kind)] > 0; };
  Guard::Kind last = None;
  for (const auto &[address, step] : steps) {
    if (last == None && kinds.size() >= 2 * PageGuards::MaxRanges) break;
    std::ranges::transform(depths, step, depths.begin(), std::plus());
    const Guard::Kind kind = isIn(Lifted)          ? None
                             : isIn(AgainstAll)    ? AgainstAll
                             : isIn(AgainstWrites) ? AgainstWrites
                                                   : None;
    if (kind != last) kinds[address] = last = kind;
  }
  return kinds;
}

} // namespace

// It fails for memory that has been freed, which needs no guard.
void PageGuards::protect(Range pages, Guard::Kind kind) {
  const int protection = kind == AgainstAll ? PROT_NONE : kind == AgainstWrites ? PROT_READ : PROT_READ | PROT_WRITE;
  mprotect(reinterpret_cast<void *>(pages.first), pages.end - pages.first, protection);
  ++changes;
}

void PageGuards::set(std::span<const Guard> guards) {
  Kinds wanted = flatten(guards);
  std::vector<uint64_t> bounds;
  for (const Kinds *each : {&kinds, &wanted})
    for (const auto &[address, _] : *each) bounds.push_back(address);
  std::ranges::sort(bounds);
  for (size_t i = 0; i + 1 < bounds.size(); ++i)
    if (const Guard::Kind kind = kindAt(wanted, bounds[i]);
        bounds[i] < bounds[i + 1] && kind != kindAt(kinds, bounds[i]))
      protect({bounds[i], bounds[i + 1]}, kind);
  kinds = std::move(wanted);
  opened.clear();
}

void PageGuards::change(uint64_t page, Guard::Kind kind) {
  const uint64_t end = page + sim::PageBytes;
  if (kindAt(kinds, page) == kind) return;
  kinds.emplace(end, kindAt(kinds, end));
  kinds[page] = kind;
  protect({page, end}, kind);
}

void PageGuards::close(uint64_t page) {
  if (kinds.size() < 4 * MaxRanges) change(page, AgainstAll);
}

void PageGuards::open(uint64_t page) {
  if (const Guard::Kind kind = kindAt(kinds, page); kind != None) opened.emplace_back(page, kind);
  change(page, None);
}

void PageGuards::reclose() {
  for (const auto &[page, kind] : opened) change(page, kind);
  opened.clear();
}

bool PageGuards::stop(uint64_t address, bool isWrite) const {
  const Guard::Kind kind = kindAt(kinds, address);
  return kind == AgainstAll || (kind == AgainstWrites && isWrite);
}

} // namespace regwave::hip
