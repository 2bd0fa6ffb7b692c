#include "host/runtime/checks/host_accesses.h"

#include "host/runtime/checks/signals.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstring>

namespace regwave::hip {
namespace {

using enum sim::Touch;
using sim::PageBytes;

Range pagesOf(Range bytes) { return {llvm::alignDown(bytes.first, PageBytes), llvm::alignTo(bytes.end, PageBytes)}; }

bool isRegistered(Range bytes) { return !sim::Memory::isInArena(bytes.first); }

void addGuard(Work &work, Range pages, Guard::Kind kind) {
  Guard *last = work.guards.empty() ? nullptr : &work.guards.back();
  if (last && last->kind == kind && last->pages.first <= pages.first && pages.first <= last->pages.end)
    last->pages.end = std::max(last->pages.end, pages.end);
  else if (pages.first < pages.end)
    work.guards.push_back({pages, kind});
}

/// The C library maps a large block, such as a vector's, apart from all else, with two words before it: 0, and the size
/// of the mapping plus 2.
bool hasPagesToItself(const sim::Region &region) {
  const Range pages = pagesOf({region.address, region.end()});
  if (region.address - pages.first != 2 * sizeof(uint64_t)) return false;
  const auto *header = static_cast<const uint64_t *>(pointerTo(pages.first));
  return header[0] == 0 && header[1] == pages.end - pages.first + 2;
}

void addBytes(Work &work, const sim::Region &region, Range bytes, Guard::Kind kind) {
  const Range pages = pagesOf(bytes);
  work.watched = {std::min(work.watched.first, bytes.first), std::max(work.watched.end, bytes.end)};
  if (region.kind != sim::RegionKind::Registered || hasPagesToItself(region)) return addGuard(work, pages, kind);
  const uint64_t firstWhole = std::min(llvm::alignTo(region.address, PageBytes), region.end());
  const uint64_t endOfWhole = std::max(llvm::alignDown(region.end(), PageBytes), firstWhole);
  addGuard(work, {std::max(pages.first, firstWhole), std::min(pages.end, endOfWhole)}, kind);
  if (bytes.first < firstWhole) work.edges.push_back({region.address, firstWhole});
  if (bytes.end > endOfWhole) work.edges.push_back({endOfWhole, region.end()});
}

} // namespace

void HostAccesses::findGuards(Work &work, sim::Touch touch) const {
  const Guard::Kind kind = touch == Read ? Guard::Kind::AgainstWrites : Guard::Kind::AgainstAll;
  sim::Region region;
  for (const sim::ByteSet::Span &span : work.touches[touch].spans())
    for (uint64_t first = span.first; first < span.end; first = region.end()) {
      if (!region.contains(first, 1)) region = runtime.memory.regionAt(first).value_or(sim::Region{first, 1});
      if (region.view == sim::HostView::Watched)
        addBytes(work, region, {first, std::min(span.end, region.end())}, kind);
    }
}

/// The simulator has no second view of registered memory, so that is open during a turn.
void HostAccesses::refreshGuards() {
  std::vector<Guard> wanted;
  guardsRegistered = false;
  for (const Work &work : pending) {
    if (work.isReported) continue;
    for (const Guard &guard : work.guards) {
      guardsRegistered |= isRegistered(guard.pages);
      if (!isInTurn || !isRegistered(guard.pages)) wanted.push_back(guard);
    }
  }
  if (wanted.empty() && !guards.any()) return;
  for (const std::vector<Range> *open : {&inSystemCalls, &givenUp})
    for (const Range &pages : *open) wanted.push_back({pages, Guard::Kind::Lifted});
  guards.set(wanted);
}

void HostAccesses::beginTurn() {
  checkEdges();
  stepsOfPages.clear();
  isInTurn = true;
  if (guardsRegistered) refreshGuards();
}

void HostAccesses::closeEarly(uint64_t page) {
  if (std::ranges::none_of(inSystemCalls, [&](Range pages) { return pages.first <= page && page < pages.end; }))
    guards.close(page);
}

void HostAccesses::endTurn(Work &work) {
  for (const sim::Touch touch : {Read, Write, SmallWrite, Update}) findGuards(work, touch);
  isInTurn = false;
  givenUp.clear();
  if (work.guards.empty() && work.edges.empty() && !guards.any() && !guardsRegistered && edgeCopies.empty()) return;
  watchNewLibraries();
  refreshGuards();
  for (const Range &edge : work.edges) edgeCopies[edge.first].resize(edge.end - edge.first);
  for (auto &[address, copy] : edgeCopies) std::memcpy(copy.data(), pointerTo(address), copy.size());

  // The host may have seen, or may yet see, a flag that no guard was on.
  const bool hasHostRun = work.task->state == Task::State::Waiting;
  auto isRaised = [&](Range bytes) { return work.mayHaveRaised(bytes); };
  auto wasOpen = [&](const Guard &guard) { return hasHostRun && isRegistered(guard.pages) && isRaised(guard.pages); };
  if (std::ranges::any_of(work.edges, isRaised) || std::ranges::any_of(work.guards, wasOpen))
    learn(Clock(work.task->clock), Through::Flag);
}

/// Only writes can be found there, and only afterwards.
void HostAccesses::checkEdges() {
  const CallSite unknown;
  for (auto &[address, copy] : edgeCopies)
    for (size_t i = 0; i < copy.size(); ++i)
      if (const char now = static_cast<const char *>(pointerTo(address))[i]; std::exchange(copy[i], now) != now)
        reportConflicts({{address + i, address + i + 1}, true}, true, &unknown);
}

void HostAccesses::learn(const Clock &clock, Through how) {
  checkEdges();
  clock.tellHost();
  std::erase_if(flagReads, [&](const auto &entry) {
    if (!entry.second.stamp.isKnownToHost()) return false;
    (how == Through::Flag ? runtime.reports.dismiss(entry.first) : runtime.reports.confirm(entry.first));
    return true;
  });
  pending.dropWhatHostKnows();
  std::erase_if(edgeCopies, [&](const auto &entry) {
    return std::ranges::none_of(
        pending, [&](const Work &work) { return std::ranges::count(work.edges, entry.first, &Range::first) > 0; });
  });
  if (guards.any()) refreshGuards();
}

void HostAccesses::learnFlagsWithin(Range bytes) {
  Clock clock;
  for (const Work &work : pending)
    if (work.mayHaveRaised(bytes)) clock.join(work.task->clock);
  if (!clock.isKnownToHost()) learn(clock, Through::Flag);
}

void HostAccesses::reportConflicts(const Access &access, bool flagsConflict, const CallSite *site) {
  bool hasReported = false;
  for (Work &work : pending) {
    if (access.bytes.first >= work.watched.end || access.bytes.end <= work.watched.first) continue;
    for (const sim::Touch touch : {Write, SmallWrite, Update, Read}) {
      if (work.isReported || (touch == Read && !access.isWrite) || (sim::mayRaiseFlag(touch) && !flagsConflict))
        continue;
      const std::optional<uint64_t> address = work.touches[touch].firstWithin(access.bytes.first, access.bytes.end);
      if (!address || (access.isWrite && work.isPolling(*address))) continue;
      const char *action = access.isWrite ? "the host writes it" : "the host reads it";
      runtime.reports.add(unordered(runtime, *address, work, touch, {action, "", site ? *site : CallSite::here()}));
      hasReported = work.isReported = true;
    }
  }
  if (hasReported) refreshGuards();
}

/// False if the host is to see the value that is there.
bool HostAccesses::showOldFlag(uint64_t address) {
  const auto oldest = std::ranges::find_if(
      pending, [&](const Work &work) { return !work.isReported && work.mayHaveRaised({address, address + 1}); });
  if (oldest == pending.end()) return false;
  const Range page = pagesOf({address, address + 1});
  const auto oldPage = oldest->oldPages.find(page.first);
  const std::optional<sim::Region> region = runtime.memory.regionAt(address);
  const auto read = flagReads.find(address);
  if (!region || oldPage == oldest->oldPages.end() ||
      (read != flagReads.end() && read->second.count >= RefusalsBeforeDone)) {
    learnFlagsWithin({address, address + 1});
    return false;
  }

  guards.open(page.first);
  const size_t shownBefore = oldBytes.size();
  for (uint64_t at = address;
       at < std::min(address + sizeof(uint64_t), page.end) && oldest->mayHaveRaised({at, at + 1}); ++at)
    if (char &byte = *region->bytesAt(at), old = oldPage->second[at - page.first]; byte != old)
      oldBytes.push_back({&byte, old, std::exchange(byte, old)});
  if (oldBytes.size() == shownBefore) return true; // The order makes no difference.

  if (flagReads.try_emplace(address, FlagRead{oldest->stamp}).first->second.count++ == 0)
    runtime.reports.suspect(address,
                            unordered(runtime, address, *oldest, Update, {"the host reads it", "", CallSite::here()}));
  return true;
}

bool HostAccesses::beginStep(const Access &access) {
  // A host that reads more flags than this, once each, is reading results.
  constexpr uint64_t MaxFlags = 4096, EagerSteps = 20'000;
  const uint64_t address = access.bytes.first;
  const Range page = pagesOf(access.bytes);
  if (access.isAtomic) learnFlagsWithin(access.bytes);
  reportConflicts(access, /*flagsConflict=*/access.isWrite || flagReads.size() > MaxFlags);
  if (!access.isWrite && showOldFlag(address)) return true;
  if (!guards.stop(address, access.isWrite)) return false;

  if (++stepsOfPages[page.first] > (++steps < EagerSteps ? 256 : 4)) {
    givenUp.push_back(page);
    learnFlagsWithin(page);
    refreshGuards();
    return false;
  }
  guards.open(page.first);
  return true;
}

void HostAccesses::endStep() {
  for (const auto &[place, old, current] : std::exchange(oldBytes, {}))
    if (*place == old) *place = current;
  guards.reclose();
}

void HostAccesses::beginSystemCall(const Access &access) {
  reportConflicts(access, /*flagsConflict=*/true);
  inSystemCalls.push_back(pagesOf(access.bytes));
  refreshGuards();
}

void HostAccesses::endSystemCall(const Access &access) {
  inSystemCalls.erase(std::ranges::find(inSystemCalls, pagesOf(access.bytes)));
  refreshGuards();
}

} // namespace regwave::hip
