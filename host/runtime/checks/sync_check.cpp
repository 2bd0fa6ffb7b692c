#include "host/runtime/checks/sync_check.h"

#include "host/runtime/runtime.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace regwave::hip {
namespace {

using enum sim::Touch;

/// Polling conflicts with nothing, so it is not among these.
constexpr sim::Touch Accesses[] = {Write, SmallWrite, Update, Read};

bool conflict(sim::Touch first, sim::Touch second) { return first != second || (first != Read && first != Update); }

/// Whether `later` has polled something that `earlier` wrote.
bool hasSeenFlag(const Work &earlier, const Work &later) {
  const sim::ByteSet &polled = later.touches[Poll];
  if (polled.firstCommon(earlier.touches[Update])) return true;
  const bool isKernel = std::holds_alternative<KernelLaunch>(earlier.task->command);
  const bool hasWaited = later.task->state == Task::State::Waiting;
  return std::ranges::any_of(std::array{Write, SmallWrite}, [&](sim::Touch write) {
    const std::optional<uint64_t> address = polled.firstCommon(earlier.touches[write]);
    // A fill and then an atomic with a result is a counter that is cleared and used, and no signal.
    return address && (isKernel || hasWaited || !later.touches[Update].contains(*address));
  });
}

} // namespace

void SyncCheck::beginTurn() {
  if (runtime.checks.sync) host.beginTurn();
}

void SyncCheck::beforeFlag(const sim::Region &region, uint64_t address) {
  if (!runtime.checks.sync) return;
  const uint64_t page = address / sim::PageBytes * sim::PageBytes;
  const std::scoped_lock lock(flagMutex);
  const auto [entry, isNew] = oldPages.try_emplace(page);
  if (!isNew) return;
  const uint64_t first = std::max(page, region.address), end = std::min(page + sim::PageBytes, region.end());
  std::memcpy(entry->second.data() + (first - page), region.bytesAt(first), end - first);
  // A thread that polls must not see the flag before the work is known.
  if (region.offset) host.closeEarly(page);
}

void SyncCheck::endTurn(const TaskRef &task, const Stamp &stamp, sim::Touches touches) {
  if (!runtime.checks.sync) return;
  Work work{task, stamp, std::move(touches), std::exchange(oldPages, {})};
  auto isUnordered = [&](const Work &earlier) {
    return earlier.stamp.queue != stamp.queue && !task->clock.covers(earlier.stamp);
  };
  if (!work.touches[Poll].empty())
    for (const Work &earlier : pending)
      if (isUnordered(earlier) && hasSeenFlag(earlier, work)) task->clock.join(earlier.task->clock);
  for (const Work &earlier : pending)
    if (isUnordered(earlier)) compare(earlier, work);
  host.endTurn(pending.add(std::move(work)));
}

void SyncCheck::compare(const Work &earlier, const Work &later) {
  for (const sim::Touch first : Accesses)
    for (const sim::Touch second : Accesses) {
      if (!conflict(first, second)) continue;
      const std::optional<uint64_t> address = earlier.touches[first].firstCommon(later.touches[second]);
      if (address && !earlier.isPolling(*address))
        return runtime.reports.add(unordered(runtime, *address, earlier, first, partyOf(runtime, later, second)));
    }
}

void SyncCheck::tellHost(const Clock &clock) {
  if (!clock.isKnownToHost()) host.learn(clock, HostAccesses::Through::Call);
}

} // namespace regwave::hip
