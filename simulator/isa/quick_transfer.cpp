// Lanes move eight at a time. A strip whose addresses are consecutive or equal takes one access of the host's, and
// most are: even in a two-dimensional workgroup, eight neighbours lie in one row.
#include "simulator/isa/quick_transfer.h"

#include "simulator/isa/rows.h"
#include "simulator/isa/strips.h"

namespace regwave::sim {
namespace {

constexpr unsigned AllOfStrip = 0xff;
using Strip = Vector<u32>;
constexpr Strip Ramp = {0, 1, 2, 3, 4, 5, 6, 7};

[[gnu::always_inline]] inline Strip selectorOf(u32 lanes) { return ((Strip{} + lanes) & (1 << Ramp)) != 0; }

/// The offsets of one strip, and where they lead.
struct Places {
  char *origin;
  const u32 *offsets;

  [[gnu::always_inline]] char *operator[](unsigned lane) const { return origin + offsets[lane]; }
  [[gnu::always_inline]] bool haveStride(u32 bytes) const {
    return isAllZero((readUnaligned<Strip>(offsets) - offsets[0]) ^ Ramp * bytes);
  }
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
  if (places.haveStride(0)) {
    for (unsigned word = 0; word < words.size(); ++word) words[word] = Strip{} + readUnaligned<T>(places[0] + 4 * word);
  } else if constexpr (Bytes == 16) {
    for (unsigned lane = 0; lane < 4; ++lane)
      words[lane] = __builtin_shufflevector(readUnaligned<Vector<u32, 4>>(places[lane]),
                                            readUnaligned<Vector<u32, 4>>(places[lane + 4]), 0, 1, 2, 3, 4, 5, 6, 7);
    words = transposed(words);
  } else if constexpr (Bytes == 8) {
    Vector<u64> pairs;
    if (places.haveStride(Bytes))
      pairs = readUnaligned<decltype(pairs)>(places[0]);
    else
      for (unsigned lane = 0; lane < StripLanes; ++lane) pairs[lane] = readUnaligned<u64>(places[lane]);
    words = {__builtin_convertvector(pairs, Strip), __builtin_convertvector(pairs >> 32, Strip)};
  } else if (Bytes <= 4 && places.haveStride(Bytes)) {
    words[0] = __builtin_convertvector(readUnaligned<Vector<T>>(places[0]), Strip);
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
    if (transfer.part != Transfer::Part::Whole)
      words[0] = (transfer.part == Transfer::Part::HighHalf ? words[0] << 16 : words[0] & 0xffff) |
                 (readUnaligned<Strip>(result) & kept);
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
  const unsigned shift = Bytes < 4 && transfer.part == Transfer::Part::HighHalf ? 16 : 0;
  Words<Bytes> words;
  for (unsigned word = 0; word < words.size(); ++word) words[word] = readUnaligned<Strip>(data + word * MaxLanes);
  if (lanes != AllOfStrip || Bytes == 12 || (Bytes < 16 && !places.haveStride(Bytes))) {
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
    writeUnaligned(places[0], __builtin_convertvector(words[0] >> shift, Vector<T>));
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

/// Works out the offsets, giving an inactive lane that of the first active one. False unless all are in the window
/// and are multiples of `Alignment`.
template <unsigned Alignment>
[[gnu::always_inline]] inline bool resolve(u64 exec, const Offsets &offsets, const Window &window, Row &resolved) {
  const i64 first = std::max<i64>(window.first, 0), last = std::min<i64>(window.last, ~u32{0});
  if (last < first) return false;
  const unsigned leader = std::countr_zero(exec);
  const Row &low = offsets.low, *high = offsets.high;
  const u32 bias = offsets.bias, leadingLow = low[leader], leadingHigh = high ? (*high)[leader] : 0;
  Strip furthest{}, wrong{};
  forStrips(exec, [&](unsigned lane, u32 lanes) {
    const Strip active = selectorOf(lanes), at = (active != 0 ? readUnaligned<Strip>(&low[lane]) : leadingLow) + bias;
    furthest = __builtin_elementwise_max(furthest, at - static_cast<u32>(first));
    wrong |= at & (Alignment - 1);
    if (high) wrong |= (readUnaligned<Strip>(&(*high)[lane]) ^ leadingHigh) & active;
    writeUnaligned(&resolved[lane], at);
  });
  return isAllZero(wrong | (furthest > static_cast<u32>(last - first)));
}

template <AccessKind Kind, unsigned Bytes>
[[gnu::always_inline]] inline void moveStrips(Wave &wave, const Transfer transfer, u64 exec, char *origin,
                                              const Row &resolved, unsigned word = 0) {
  Row &registers = wave.rows[(Kind == AccessKind::Load ? transfer.result : transfer.data) + word];
  const bool keeps =
      Bytes < 4 && transfer.part != Transfer::Part::Whole && !wave.workgroup->dispatch.launch.module.code().sramEcc;
  const u32 kept = !keeps ? 0 : transfer.part == Transfer::Part::HighHalf ? 0xffff : 0xffff0000;
  forStrips(exec, [&](unsigned lane, u32 lanes) {
    const Places places{origin, &resolved[lane]};
    if constexpr (Kind == AccessKind::Load)
      loadStrip<Bytes>(places, lanes, &registers[lane], transfer, kept);
    else
      storeStrip<Bytes>(places, lanes, &registers[lane], transfer);
  });
}

[[gnu::always_inline]] inline void announce(Wave &wave, const Transfer &transfer, const Offsets &offsets,
                                            const Window &window) {
  if (wave.workgroup->listeners.empty()) [[likely]]
    return;
  const u64 base = window.space == AddressSpace::Global ? window.origin : 0;
  Addresses addresses;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = base + (offsets.low[lane] + offsets.bias);
  wave.workgroup->announce(wave, {window.space, transfer.kind, transfer.bytes, offsets.lanes, addresses, &transfer});
}

/// The next waves are likely to go on from these bytes, too slowly for the host to see the stream.
[[gnu::always_inline]] inline void prefetchAfter(const char *start, unsigned bytes) {
  constexpr unsigned LineBytes = 64, Distance = 2048;
  for (unsigned line = 0; line < bytes; line += LineBytes) __builtin_prefetch(start + Distance + line);
}

/// The commonest access of all: a whole wave takes consecutive dwords.
template <AccessKind Kind, unsigned Lanes>
[[gnu::always_inline]] inline bool moveRow(Wave &wave, const Transfer &transfer, const Offsets &offsets,
                                           const Window &window) {
  const Row &low = offsets.low, *high = offsets.high;
  const i64 first = low[0] + offsets.bias;
  if (low[Lanes - 1] - low[0] != 4 * (Lanes - 1) || first < window.first ||
      first + 4 * (Lanes - 1) > std::min<i64>(window.last, ~u32{0}))
    return false;
  Strip wrong{};
  for (unsigned lane = 0; lane < Lanes; lane += StripLanes)
    wrong |= (readUnaligned<Strip>(&low[lane]) - low[0]) ^ 4 * (Ramp + lane);
  if (high)
    for (unsigned lane = 0; lane < Lanes; lane += StripLanes)
      wrong |= readUnaligned<Strip>(&(*high)[lane]) ^ (*high)[0];
  if (!isAllZero(wrong)) return false;
  announce(wave, transfer, offsets, window);
  char *start = reinterpret_cast<char *>(window.origin + first);
  if (window.space == AddressSpace::Global) prefetchAfter(start, 4 * Lanes);
  if (Kind == AccessKind::Load)
    __builtin_memcpy_inline(wave.rows[transfer.result].data(), start, 4 * Lanes);
  else
    __builtin_memcpy_inline(start, wave.rows[transfer.data].data(), 4 * Lanes);
  return true;
}

template <AccessKind Kind, unsigned Bytes>
bool moveLinear(Wave &wave, const Transfer &transfer, const Offsets &offsets, const Window &window) {
  const u64 exec = offsets.lanes;
  if (!exec) return false;
  if (Bytes == 4 && exec == ~u64{0} && moveRow<Kind, 64>(wave, transfer, offsets, window)) return true;
  if (Bytes == 4 && exec == ~u32{0} && moveRow<Kind, 32>(wave, transfer, offsets, window)) return true;
  Row resolved;
  if (!resolve<1>(exec, offsets, window, resolved)) return false;
  announce(wave, transfer, offsets, window);
  char *origin = reinterpret_cast<char *>(window.origin);
  moveStrips<Kind, Bytes>(wave, transfer, exec, origin, resolved);
  const unsigned first = std::countr_zero(exec), last = std::bit_width(exec) - 1, bytes = (last - first + 1) * Bytes;
  if (window.space == AddressSpace::Global && resolved[last] + Bytes - resolved[first] == bytes)
    prefetchAfter(origin + resolved[first], bytes);
  return true;
}

/// In scratch the lanes' dwords alternate, so each dword moves on its own.
template <AccessKind Kind, unsigned Bytes>
bool moveInterleaved(Wave &wave, const Transfer &transfer, const Offsets &offsets, const Window &window) {
  const u64 exec = offsets.lanes;
  Row resolved;
  if (!exec || !resolve<Bytes>(exec, offsets, window, resolved)) return false;
  announce(wave, transfer, offsets, window);
  forStrips(exec, [&](unsigned lane, u32) {
    const Strip at = readUnaligned<Strip>(&resolved[lane]);
    writeUnaligned(&resolved[lane], (at & ~3u) * MaxLanes + 4 * (Ramp + lane) + (at & 3));
  });
  for (unsigned word = 0; 4 * word < transfer.bytes; ++word)
    moveStrips<Kind, Bytes>(wave, transfer, exec, reinterpret_cast<char *>(window.origin) + word * sizeof(Row),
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

QuickTransfer::QuickTransfer(const Transfer &transfer) : transfer(transfer), linear(decline), interleaved(decline) {
  choose<AccessKind::Load, 1, 2, 4, 8, 12, 16>(transfer, linear, interleaved);
  choose<AccessKind::Store, 1, 2, 4, 8, 12, 16>(transfer, linear, interleaved);
}

u64 QuickTransfer::inEachSpace(Wave &wave, const Row *rows, i64 offset) const {
  static const auto find = forHost<&lanesThatHold>();
  const u64 exec = wave.exec();
  // Observers expect one event for each space.
  if (!wave.workgroup->listeners.empty()) return exec;
  const u64 lds = exec & find(rows[1], LdsAperture >> 32), scratch = exec & find(rows[1], ScratchAperture >> 32);
  u64 left = 0;
  for (const u64 lanes : {exec & ~lds & ~scratch, lds, scratch})
    if (lanes && !atAddresses(wave, lanes, rows, offset, true)) left |= lanes;
  return left;
}

} // namespace regwave::sim
