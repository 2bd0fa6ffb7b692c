// Lanes move eight at a time. A strip whose addresses are consecutive or equal takes one access of the host's, and
// most are: even in a two-dimensional workgroup, eight neighbours lie in one row.
#include "simulator/isa/quick_transfer.h"

#include "simulator/isa/row_transfer.h"

namespace regwave::sim {
namespace {

constexpr unsigned StripLanes = NarrowStrip, AllOfStrip = 0xff;
template <class T> using StripOf = Vector<T, StripLanes>;
using Strip = StripOf<u32>;
constexpr Strip Ramp = {0, 1, 2, 3, 4, 5, 6, 7};

[[gnu::always_inline]] inline Strip selectorOf(u32 lanes) { return ((Strip{} + lanes) & (1 << Ramp)) != 0; }

/// The wave's offsets once they are checked. The masks compare each lane with the first of its strip.
struct Resolved {
  Row offsets;
  u64 equal = 0, consecutive = 0;
};

/// The offsets of one strip, and where they lead.
struct Places {
  char *origin;
  const u32 *offsets;
  bool areEqual, areConsecutive;

  [[gnu::always_inline]] char *operator[](unsigned lane) const { return origin + offsets[lane]; }
};

template <unsigned Bytes> using Words = std::array<Strip, (Bytes + 3) / 4>;
template <unsigned Bytes> using Element = std::conditional_t<Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, u32>>;

/// Within each half of the strips, rows become columns.
[[gnu::always_inline]] inline Words<16> transposed(const Words<16> &in) {
  Words<16> pairs, out;
  for (unsigned i = 0; i < 4; i += 2) {
    pairs[i] = __builtin_shufflevector(in[i], in[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[i + 1] = __builtin_shufflevector(in[i], in[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  for (unsigned i = 0; i < 2; ++i) {
    out[2 * i] = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    out[2 * i + 1] = __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  return out;
}

template <unsigned Bytes> [[gnu::always_inline]] inline Words<Bytes> gather(Places places) {
  using T = Element<Bytes>;
  Words<Bytes> words;
  if (places.areEqual) {
    for (unsigned word = 0; word < words.size(); ++word) words[word] = Strip{} + readUnaligned<T>(places[0] + 4 * word);
  } else if constexpr (Bytes == 16) {
    for (unsigned lane = 0; lane < 4; ++lane)
      words[lane] = __builtin_shufflevector(readUnaligned<Vector<u32, 4>>(places[lane]),
                                            readUnaligned<Vector<u32, 4>>(places[lane + 4]), 0, 1, 2, 3, 4, 5, 6, 7);
    words = transposed(words);
  } else if constexpr (Bytes == 8) {
    StripOf<u64> pairs;
    if (places.areConsecutive)
      pairs = readUnaligned<decltype(pairs)>(places[0]);
    else
      for (unsigned lane = 0; lane < StripLanes; ++lane) pairs[lane] = readUnaligned<u64>(places[lane]);
    words = {__builtin_convertvector(pairs, Strip), __builtin_convertvector(pairs >> 32, Strip)};
  } else if (Bytes <= 4 && places.areConsecutive) {
    words[0] = __builtin_convertvector(readUnaligned<StripOf<T>>(places[0]), Strip);
  } else {
    for (unsigned word = 0; word < words.size(); ++word)
      for (unsigned lane = 0; lane < StripLanes; ++lane) words[word][lane] = readUnaligned<T>(places[lane] + 4 * word);
  }
  return words;
}

template <unsigned Bytes>
[[gnu::always_inline]] inline void loadStrip(Places places, u32 lanes, u32 *result, const Transfer &transfer,
                                             u32 kept) {
  Words<Bytes> words = gather<Bytes>(places);
  if constexpr (Bytes < 4) {
    const u32 sign = u32{transfer.signExtend} << (8 * Bytes - 1);
    words[0] = (words[0] ^ sign) - sign;
    words[0] = (words[0] << transfer.shift() & transfer.field()) | (readUnaligned<Strip>(result) & kept);
  }
  if (lanes != AllOfStrip) {
    Strip selector = selectorOf(lanes);
    asm("" : "+m"(selector)); // As in copyLanes().
    for (unsigned word = 0; word < words.size(); ++word)
      words[word] = (words[word] & selector) | (readUnaligned<Strip>(result + word * MaxLanes) & ~selector);
  }
  for (unsigned word = 0; word < words.size(); ++word) writeUnaligned(result + word * MaxLanes, words[word]);
}

template <unsigned Bytes>
[[gnu::always_inline]] inline void storeStrip(Places places, u32 lanes, const u32 *data, const Transfer &transfer) {
  using T = Element<Bytes>;
  const unsigned shift = Bytes < 4 ? transfer.shift() : 0;
  Words<Bytes> words;
  for (unsigned word = 0; word < words.size(); ++word) words[word] = readUnaligned<Strip>(data + word * MaxLanes);
  if (lanes != AllOfStrip || Bytes == 12 || (Bytes < 16 && !places.areConsecutive)) {
    for (; lanes; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      for (unsigned word = 0; word < words.size(); ++word)
        writeUnaligned<T>(places[lane] + 4 * word, data[word * MaxLanes + lane] >> shift);
    }
  } else if constexpr (Bytes == 16) {
    words = transposed(words);
    for (unsigned lane = 0; lane < 4; ++lane)
      writeUnaligned(places[lane], __builtin_shufflevector(words[lane], words[lane], 0, 1, 2, 3));
    for (unsigned lane = 0; lane < 4; ++lane)
      writeUnaligned(places[lane + 4], __builtin_shufflevector(words[lane], words[lane], 4, 5, 6, 7));
  } else if constexpr (Bytes == 8) {
    writeUnaligned(places[0],
                   __builtin_shufflevector(words[0], words[1], 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
  } else {
    writeUnaligned(places[0], __builtin_convertvector(words[0] >> shift, StripOf<T>));
  }
}

/// Calls visit(firstLane, activeLanes) for the strips from the first active lane to the last.
template <class Visit> [[gnu::always_inline]] inline void forStrips(u64 exec, Visit visit) {
  if (exec == ~u64{0} || exec == ~u32{0}) {
    for (unsigned first = 0, end = std::bit_width(exec); first < end; first += StripLanes) [[clang::always_inline]]
      visit(first, AllOfStrip);
  } else {
    for (unsigned first = std::countr_zero(exec) & -StripLanes, end = std::bit_width(exec); first < end;
         first += StripLanes) [[clang::always_inline]]
      visit(first, static_cast<u32>(exec >> first & AllOfStrip));
  }
}

template <size_t... Lane>
[[gnu::always_inline]] inline HalfRow firstOfEachStrip(HalfRow half, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(half, half, Lane / StripLanes * StripLanes...);
}

/// Works out the offsets, giving an inactive lane that of the first active one. False unless all are in the window
/// and are multiples of `Alignment`.
template <unsigned Bytes, unsigned Alignment>
[[gnu::always_inline]] inline bool resolve(const Offsets &offsets, const Window &window, Resolved &resolved) {
  const u64 exec = offsets.lanes;
  // Offsets that wrap round are not consecutive.
  const i64 first = std::max<i64>(window.first, 0), last = std::min<i64>(window.last, ~u32{0} - StripLanes * Bytes);
  if (!exec || last < first) return false;
  const unsigned leader = offsets.firstLane();
  const Row &low = offsets.low, *high = offsets.high;
  const HalfRow steps = readUnaligned<HalfRow>(&LaneIds) % StripLanes * Bytes;
  u32 wrong = 0;
#pragma clang loop unroll(full)
  for (unsigned lane = 0; lane < MaxLanes; lane += HalfLanes) {
    const u32 active = exec >> lane;
    if (lane && !active) break;
    HalfRow at = readUnaligned<HalfRow>(&low[lane]);
    if (~active) at = selectLanes(active, at, HalfRow{} + low[leader]);
    at += offsets.bias;
    writeUnaligned(&resolved.offsets[lane], at);
    wrong |= maskOf((at - static_cast<u32>(first) > static_cast<u32>(last - first)) | (at % Alignment != 0));
    if (high) wrong |= maskOf(readUnaligned<HalfRow>(&(*high)[lane]) != (*high)[leader]) & active;
    const HalfRow gaps = at - firstOfEachStrip(at, std::make_index_sequence<HalfLanes>());
    resolved.equal |= u64{maskOf(gaps == 0)} << lane;
    resolved.consecutive |= u64{maskOf(gaps == steps)} << lane;
  }
  return !wrong;
}

template <AccessKind Kind, unsigned Bytes>
[[gnu::always_inline]] inline void moveStrips(Wave &wave, const Transfer transfer, u64 exec, char *origin,
                                              const Resolved &resolved, unsigned word = 0) {
  Row &registers = wave.rows[(Kind == AccessKind::Load ? transfer.result : transfer.data) + word];
  const u32 kept = Bytes < 4 && transfer.part != Transfer::Part::Whole ? transfer.keptBits(wave) : 0;
  const u64 unequal = ~resolved.equal, apart = ~resolved.consecutive;
  forStrips(exec, [&](unsigned lane, u32 lanes) {
    const Places places{origin, &resolved.offsets[lane], !(unequal >> lane & AllOfStrip),
                        !(apart >> lane & AllOfStrip)};
    if constexpr (Kind == AccessKind::Load)
      loadStrip<Bytes>(places, lanes, &registers[lane], transfer, kept);
    else
      storeStrip<Bytes>(places, lanes, &registers[lane], transfer);
  });
}

[[gnu::always_inline]] inline void announce(Wave &wave, const Transfer &transfer, const Offsets &offsets,
                                            const Window &window) {
  if (!wave.workgroup->isObserved()) [[likely]]
    return;
  const u64 base = window.region ? window.origin - window.region->offset : 0;
  Addresses addresses;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = base + (offsets.low[lane] + offsets.bias);
  wave.workgroup->announce(wave, {window.space, transfer.kind, transfer.bytes, offsets.lanes, addresses, &transfer});
}

void logTouches(TouchMarks &marks, const Transfer &transfer, u64 exec, u64 base, const Resolved &resolved) {
  const Touch touch = plainTouch(transfer.kind);
  const unsigned slot = transfer.kind == AccessKind::Load ? transfer.result : transfer.data;
  forStrips(exec, [&](unsigned first, u32 lanes) {
    const u32 *offsets = &resolved.offsets[first];
    if (lanes == AllOfStrip && (resolved.consecutive >> first & AllOfStrip) == AllOfStrip)
      return marks.extend(slot, touch, base + offsets[0], StripLanes * transfer.bytes);
    for (; lanes; lanes &= lanes - 1) marks.add(touch, base + offsets[std::countr_zero(lanes)], transfer.bytes);
  });
}

template <AccessKind Kind, unsigned Bytes>
bool moveLinear(Wave &wave, const Transfer &transfer, const Offsets &offsets, const Window &window) {
  const u64 exec = offsets.lanes;
  Resolved resolved;
  if (!resolve<Bytes, 1>(offsets, window, resolved)) return false;
  const unsigned first = std::countr_zero(exec), last = std::bit_width(exec) - 1, bytes = (last - first + 1) * Bytes;
  if (const Region *region = window.region; region && wave.workgroup->logs(*region, Kind)) {
    const bool mayBeSmall = std::abs(i64{resolved.offsets[last]} - resolved.offsets[first]) < SmallWriteBytes;
    if (Kind == AccessKind::Store && mayBeSmall && region->view == HostView::Watched) return false;
    logTouches(*wave.workgroup->marks, transfer, exec, window.origin - region->offset, resolved);
  }
  announce(wave, transfer, offsets, window);
  char *origin = reinterpret_cast<char *>(window.origin);
  moveStrips<Kind, Bytes>(wave, transfer, exec, origin, resolved);
  if (window.region && resolved.offsets[last] + Bytes - resolved.offsets[first] == bytes)
    prefetchAfter(origin + resolved.offsets[first], bytes);
  return true;
}

/// In scratch the lanes' dwords alternate, so each dword moves on its own, and equal offsets are consecutive dwords.
template <AccessKind Kind, unsigned Bytes>
bool moveInterleaved(Wave &wave, const Transfer &transfer, const Offsets &offsets, const Window &window) {
  Resolved resolved;
  if (!resolve<Bytes, Bytes>(offsets, window, resolved)) return false;
  announce(wave, transfer, offsets, window);
  forStrips(offsets.lanes, [&](unsigned lane, u32) {
    const Strip at = readUnaligned<Strip>(&resolved.offsets[lane]);
    writeUnaligned(&resolved.offsets[lane], (at & ~3u) * MaxLanes + 4 * (Ramp + lane) + (at & 3));
  });
  resolved.consecutive = Bytes == 4 ? resolved.equal : 0, resolved.equal = 0;
  for (unsigned word = 0; 4 * word < transfer.bytes; ++word)
    moveStrips<Kind, Bytes>(wave, transfer, offsets.lanes, reinterpret_cast<char *>(window.origin) + word * sizeof(Row),
                            resolved, word);
  return true;
}

bool decline(Wave &, const Transfer &, const Offsets &, const Window &) { return false; }

template <AccessKind Kind, unsigned... Bytes>
void choose(const Transfer &transfer, QuickTransfer::Mover &linear, QuickTransfer::Mover &interleaved) {
  auto consider = [&]<unsigned Each> {
    if (transfer.kind != Kind || transfer.bytes != Each) return;
    linear = forHost<&moveLinear<Kind, Each>>();
    interleaved = forHost<&moveInterleaved<Kind, std::min(Each, 4u)>>();
  };
  (consider.template operator()<Bytes>(), ...);
}

u64 lanesThatHold(const Row &row, u32 value) {
  Row flags;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) flags[lane] = -static_cast<u32>(row[lane] == value);
  return packFlags(flags);
}

} // namespace

QuickTransfer::QuickTransfer(const Transfer &transfer, u64 instructionAddress)
    : transfer(transfer), hintSlot(RegionHints::slotOf(instructionAddress, transfer.kind != AccessKind::Load)),
      linear(decline), interleaved(decline) {
  choose<AccessKind::Load, 1, 2, 4, 8, 12, 16>(transfer, linear, interleaved);
  choose<AccessKind::Store, 1, 2, 4, 8, 12, 16>(transfer, linear, interleaved);
}

u64 QuickTransfer::inEachSpace(Wave &wave, const Row *rows, i64 offset) const {
  static const auto find = forHost<&lanesThatHold>();
  const u64 exec = wave.exec();
  // Observers expect one event for each space.
  if (wave.workgroup->isObserved()) return exec;
  const u64 lds = exec & find(rows[1], LdsAperture >> 32), scratch = exec & find(rows[1], ScratchAperture >> 32);
  u64 left = 0;
  for (const u64 lanes : {exec & ~lds & ~scratch, lds, scratch})
    if (lanes && !atAddresses(wave, lanes, rows, offset, true)) left |= lanes;
  return left;
}

} // namespace regwave::sim
