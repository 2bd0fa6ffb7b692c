#include "simulator/isa/transfer.h"

#include "simulator/execute/workgroup.h"
#include "simulator/fault.h"
#include "simulator/host_isa.h"
#include "simulator/isa/rows.h"

#include <utility>

namespace regwave::sim {
namespace {

std::string describe(AccessKind kind, unsigned bytes) {
  return std::to_string(bytes) + "-byte " +
         (kind == AccessKind::Load    ? "read"
          : kind == AccessKind::Store ? "write"
                                      : "atomic");
}

/// The lowest and the highest address of the active lanes, which is all that a bounds check needs as a rule.
struct Span {
  i64 lowest, highest;
};

[[gnu::always_inline]] inline Span spanOf(u64 lanes, const Addresses &addresses) {
  const i64 first = addresses[std::countr_zero(lanes)];
  Span span{first, first};
  forAllLanes(lanes, [&](unsigned lane, bool isActive) {
    const i64 address = addresses[lane], counted = isActive ? address : first;
    span.lowest = std::min(span.lowest, counted);
    span.highest = std::max(span.highest, counted);
  });
  return span;
}

void checkEachLane(Wave &wave, const Transfer &transfer, AddressSpace space, u64 lanes, const Addresses &addresses) {
  Workgroup &workgroup = *wave.workgroup;
  forEachLane(lanes, [&](unsigned lane) {
    const u64 address = addresses[lane];
    if (space == AddressSpace::Global) {
      const Region *region = workgroup.regionOf(address, transfer.bytes);
      if (!region || (!region->writable && transfer.kind != AccessKind::Load))
        failGlobalAccess(wave, transfer.kind, address, transfer.bytes, lane);
      return;
    }
    const bool isLds = space == AddressSpace::Lds;
    const u64 size = isLds ? workgroup.dispatch.ldsBytes : workgroup.dispatch.scratchBytes;
    if (Region{0, size}.contains(address, transfer.bytes)) return;
    const bool stackOverflow = !isLds && workgroup.dispatch.launch.kernel.usesDynamicStack;
    failBounds(describe(transfer.kind, transfer.bytes) + " at " + (isLds ? "LDS" : "scratch") + " offset " +
                   std::to_string(static_cast<i32>(address)) + ", but the " + (isLds ? "workgroup" : "lane") + " has " +
                   std::to_string(size) + " bytes" +
                   (stackOverflow ? "; its calls may nest too deeply for hipLimitStackSize" : ""),
               lane);
  });
}

[[gnu::always_inline]] inline bool allows(Workgroup &workgroup, const Transfer &transfer, AddressSpace space,
                                          Span span) {
  if (span.lowest < 0 || span.highest < span.lowest) return false;
  const u64 bytes = static_cast<u64>(span.highest - span.lowest) + transfer.bytes;
  if (space == AddressSpace::Lds) return span.lowest + bytes <= workgroup.dispatch.ldsBytes;
  if (space == AddressSpace::Scratch) return span.lowest + bytes <= workgroup.dispatch.scratchBytes;
  const Region *region = workgroup.regionOf(span.lowest, bytes);
  return region && (region->writable || transfer.kind == AccessKind::Load);
}

/// Global memory and LDS, where a lane's bytes follow one another.
struct Linear {
  u64 base;
  const Addresses &addresses;

  char *at(unsigned lane, unsigned offset) const { return reinterpret_cast<char *>(base + addresses[lane] + offset); }
  template <class T> T read(unsigned lane, unsigned offset) const {
    T value;
    std::memcpy(&value, at(lane, offset), sizeof value);
    return value;
  }
  template <class T> void write(unsigned lane, unsigned offset, T value) const {
    std::memcpy(at(lane, offset), &value, sizeof value);
  }
};

/// Scratch, where the lanes' dwords alternate.
struct Interleaved {
  Row *rows;
  const Addresses &addresses;

  char *at(unsigned lane, unsigned offset) const {
    const u64 address = addresses[lane] + offset;
    return reinterpret_cast<char *>(&rows[address / 4][lane]) + address % 4;
  }
  template <class T> bool straddles(unsigned lane) const { return addresses[lane] % 4 + sizeof(T) > 4; }

  template <class T> T read(unsigned lane, unsigned offset) const {
    T value = 0;
    if (!straddles<T>(lane))
      std::memcpy(&value, at(lane, offset), sizeof value);
    else
      for (unsigned i = 0; i < sizeof(T); ++i) value |= u32{static_cast<u8>(*at(lane, offset + i))} << 8 * i;
    return value;
  }
  template <class T> void write(unsigned lane, unsigned offset, T value) const {
    if (!straddles<T>(lane))
      std::memcpy(at(lane, offset), &value, sizeof value);
    else
      for (unsigned i = 0; i < sizeof(T); ++i) *at(lane, offset + i) = static_cast<char>(value >> 8 * i);
  }
};

template <class Visit> [[gnu::always_inline]] inline void forActive(u64 lanes, Visit visit) {
  if (lanes != ~u64{0}) return forEachLane(lanes, visit);
#pragma clang loop unroll_count(8) vectorize(disable)
  for (unsigned lane = 0; lane < MaxLanes; ++lane) visit(lane);
}

template <class T, class Space> void loadNarrow(Wave &wave, const Transfer &transfer, u64 lanes, const Space space) {
  Row &result = wave.rows[transfer.result];
  const bool signExtend = transfer.signExtend;
  const u32 shift = transfer.shift(), field = transfer.field(), keep = transfer.keptBits(wave);
  forActive(lanes, [&](unsigned lane) {
    const T bits = space.template read<T>(lane, 0);
    const u32 value = signExtend ? static_cast<std::make_signed_t<T>>(bits) : bits;
    result[lane] = (value << shift & field) | (result[lane] & keep);
  });
}

template <class Space> void load(Wave &wave, const Transfer &transfer, u64 lanes, const Space space) {
  if (transfer.bytes == 1) return loadNarrow<u8>(wave, transfer, lanes, space);
  if (transfer.bytes == 2) return loadNarrow<u16>(wave, transfer, lanes, space);
  for (unsigned offset = 0; offset < transfer.bytes; offset += 4) {
    Row &result = wave.rows[transfer.result + offset / 4];
    forActive(lanes, [&](unsigned lane) { result[lane] = space.template read<u32>(lane, offset); });
  }
}

template <class T, class Space>
void storeEach(const Wave &wave, const Transfer &transfer, u64 lanes, const Space space) {
  const unsigned shift = transfer.shift();
  for (unsigned offset = 0; offset < transfer.bytes; offset += 4) {
    const Row &data = wave.rows[transfer.data + offset / 4];
    forActive(lanes, [&](unsigned lane) { space.write(lane, offset, static_cast<T>(data[lane] >> shift)); });
  }
}

Mode modeFor(const Wave &wave, Transfer::Denormals denormals) {
  constexpr u32 KeepOutputs = 0xa0;
  if (denormals == Transfer::Denormals::ByMode) return wave.mode();
  return {denormals == Transfer::Denormals::Kept ? Mode::Denormals : KeepOutputs};
}

template <class T, class Space>
void update(Wave &wave, const Transfer &transfer, AddressSpace name, u64 lanes, const Space space) {
  const Mode mode = modeFor(wave, name == AddressSpace::Lds ? transfer.inLds : transfer.elsewhere);
  auto change = [&](T old, T data, T second) -> T { return transfer.update(old, data, second, mode); };
  auto operand = [&](unsigned row, unsigned lane) -> T {
    if (row == Transfer::Nowhere) return 0;
    return wave.rows[row][lane] | (sizeof(T) == 8 ? u64{wave.rows[row + 1][lane]} << 32 : 0);
  };
  forEachLane(lanes, [&](unsigned lane) {
    if (space.addresses[lane] % sizeof(T)) failBounds("misaligned atomic at " + hex(space.addresses[lane]), lane);
    T &cell = *reinterpret_cast<T *>(space.at(lane, 0));
    const T data = operand(transfer.data, lane), second = operand(transfer.second, lane);
    const std::atomic_ref shared(cell);
    T old = shared.load(), updated = change(old, data, second);
    // Only global memory is shared with other threads.
    if (name == AddressSpace::Global) {
      while (!shared.compare_exchange_weak(old, updated)) updated = change(old, data, second);
      wave.workgroup->turn.hasSignalled |= updated != old;
    } else {
      cell = updated;
    }
    if (transfer.result == Transfer::Nowhere) return;
    for (unsigned word = 0; word < sizeof(T) / 4; ++word)
      wave.rows[transfer.result + word][lane] = u64{old} >> 32 * word;
  });
}

template <class Space>
void moveEachLane(Wave &wave, const Transfer &transfer, AddressSpace name, u64 lanes, const Space space) {
  if (transfer.kind == AccessKind::Load) return load(wave, transfer, lanes, space);
  if (transfer.kind == AccessKind::Atomic)
    return (transfer.bytes == 8 ? update<u64, Space> : update<u32, Space>)(wave, transfer, name, lanes, space);
  if (transfer.bytes == 1) return storeEach<u8>(wave, transfer, lanes, space);
  (transfer.bytes == 2 ? storeEach<u16, Space> : storeEach<u32, Space>)(wave, transfer, lanes, space);
}

Touch touchOf(const Transfer &transfer, const Region &region, Span span) {
  if (transfer.kind == AccessKind::Load) return transfer.isCoherent ? Touch::Poll : Touch::Read;
  if (transfer.kind == AccessKind::Atomic || transfer.isCoherent) return Touch::Update;
  const bool isSmall = span.highest - span.lowest + transfer.bytes <= SmallWriteBytes;
  return isSmall && region.view == HostView::Watched ? Touch::SmallWrite : Touch::Write;
}

void logTouches(Workgroup &workgroup, Touch touch, const Region &region, unsigned bytes, u64 lanes,
                const Addresses &addresses) {
  const TouchLog *log = workgroup.state.touches;
  if (!workgroup.marks || !log->wants(region, touch == Touch::Read)) return;
  const bool isAnnounced = mayRaiseFlag(touch) && region.view == HostView::Watched && log->beforeFlag;
  u64 announcedPage = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const u64 address = addresses[lane];
    if (isAnnounced && std::exchange(announcedPage, address / PageBytes) != address / PageBytes)
      log->beforeFlag(region, address);
    workgroup.marks->add(touch, address, bytes);
  });
}

void moveInRegion(Wave &wave, const Transfer &transfer, const Region &region, Span span, u64 lanes,
                  const Addresses &addresses) {
  Workgroup &workgroup = *wave.workgroup;
  const Touch touch = touchOf(transfer, region, span);
  const bool returnsOld = transfer.kind == AccessKind::Atomic && transfer.result != Transfer::Nowhere;
  if (touch == Touch::Poll || returnsOld) workgroup.notePoll(region);
  if (touch == Touch::Update && transfer.kind == AccessKind::Store) workgroup.turn.hasSignalled = true;
  logTouches(workgroup, touch, region, transfer.bytes, lanes, addresses);
  if (returnsOld) logTouches(workgroup, Touch::Poll, region, transfer.bytes, lanes, addresses);
  moveEachLane(wave, transfer, AddressSpace::Global, lanes, Linear{region.offset, addresses});
}

/// Every lane's bytes are in some region.
void moveGlobal(Wave &wave, const Transfer &transfer, Span span, u64 lanes, const Addresses &addresses) {
  while (lanes) {
    const Region region = *wave.workgroup->regionOf(addresses[std::countr_zero(lanes)], transfer.bytes);
    u64 inside = lanes;
    if (!region.contains(span.lowest, 1) || !region.contains(span.highest, transfer.bytes))
      forEachLane(lanes,
                  [&](unsigned lane) { inside ^= u64{!region.contains(addresses[lane], transfer.bytes)} << lane; });
    moveInRegion(wave, transfer, region, span, inside, addresses);
    lanes &= ~inside;
  }
}

void checkAndMove(Wave &wave, const Transfer &transfer, AddressSpace space, u64 lanes, const Addresses &addresses) {
  Workgroup &workgroup = *wave.workgroup;
  const Span span = spanOf(lanes, addresses);
  if (!allows(workgroup, transfer, space, span)) checkEachLane(wave, transfer, space, lanes, addresses);
  workgroup.announce(wave, {space, transfer.kind, transfer.bytes, lanes, addresses, &transfer});

  if (space == AddressSpace::Scratch) {
    while (4 * u64{wave.clearedScratchRows} < static_cast<u64>(span.highest) + transfer.bytes)
      wave.scratch[wave.clearedScratchRows++] = {};
    if (transfer.kind == AccessKind::Atomic && transfer.bytes == 8) failUnsupported("a 64-bit atomic on scratch");
    return moveEachLane(wave, transfer, space, lanes, Interleaved{wave.scratch, addresses});
  }
  if (space == AddressSpace::Global) return moveGlobal(wave, transfer, span, lanes, addresses);
  moveEachLane(wave, transfer, space, lanes, Linear{reinterpret_cast<u64>(workgroup.lds.data()), addresses});
}

} // namespace

u32 Transfer::keptBits(const Wave &wave) const {
  return wave.workgroup->dispatch.launch.module.code().sramEcc ? 0 : ~field();
}

void failGlobalAccess(const Wave &wave, AccessKind kind, u64 address, unsigned bytes, std::optional<unsigned> lane) {
  if (const std::string_view service = Dispatch::serviceAt(address); !service.empty())
    failUnsupported("the runtime service for " + std::string(service));
  failBounds(describe(kind, bytes) + " at " + hex(address) + ", " +
                 describeMiss(wave.workgroup->dispatch.memory, address, bytes),
             lane);
}

void perform(Wave &wave, const Transfer &transfer, AddressSpace space, u64 lanes, const Addresses &addresses) {
  static const auto chosen = forHost<&checkAndMove>();
  if (lanes) chosen(wave, transfer, space, lanes, addresses);
}

void loadZeros(Wave &wave, const Transfer &transfer, u64 lanes) {
  static constexpr Addresses AtStart{};
  if (lanes) load(wave, transfer, lanes, Linear{reinterpret_cast<u64>(Zeros.data()), AtStart});
}

void performFlat(Wave &wave, const Transfer &transfer, u64 lanes, const Addresses &addresses) {
  u64 inLds = 0, inScratch = 0;
  Addresses offsets;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) {
    inLds |= u64{addresses[lane] >> 32 == LdsAperture >> 32} << lane;
    inScratch |= u64{addresses[lane] >> 32 == ScratchAperture >> 32} << lane;
    offsets[lane] = static_cast<u32>(addresses[lane]);
  }
  perform(wave, transfer, AddressSpace::Global, lanes & ~inLds & ~inScratch, addresses);
  perform(wave, transfer, AddressSpace::Lds, lanes & inLds, offsets);
  perform(wave, transfer, AddressSpace::Scratch, lanes & inScratch, offsets);
}

} // namespace regwave::sim
