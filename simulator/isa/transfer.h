// Moves data between a wave's registers and memory. Every vector memory and LDS instruction comes here, unless
// quick_transfer.h can serve it. So this is the one place that reports a bad access.
#pragma once

#include "simulator/isa/values.h"
#include "simulator/observer.h"
#include "simulator/touches/touches.h"

namespace regwave::sim {

struct alignas(64) Addresses : std::array<u64, MaxLanes> {};

/// Gives the new contents of memory. Narrow values are in the low bits.
using AtomicUpdate = u64 (*)(u64 old, u64 data, u64 second, Mode mode);

struct Transfer {
  /// Where a value of one or two bytes sits in its register.
  enum class Part : u8 { Whole, LowHalf, HighHalf };
  /// What a floating-point atomic does with them.
  enum class Denormals : u8 { Kept, InputsFlushed, ByMode };
  static constexpr unsigned Nowhere = ~0u;

  AccessKind kind = AccessKind::Load;
  unsigned bytes = 4;
  bool signExtend = false;
  Part part = Part::Whole;
  AtomicUpdate update = nullptr;
  Denormals inLds = Denormals::ByMode, elsewhere = Denormals::Kept;
  bool isCoherent = false; ///< It is marked to get past a cache, as a volatile or atomic load or store is.

  unsigned shift() const { return part == Part::HighHalf ? 16 : 0; }
  /// The bits of its register that a load writes. With SRAM ECC it clears the others, and otherwise keeps them.
  u32 field() const { return part == Part::Whole ? ~0u : 0xffffu << shift(); }
  u32 keptBits(const Wave &wave) const;

  // The first row of each operand.
  unsigned result = Nowhere, data = Nowhere, second = Nowhere;
};

constexpr Touch plainTouch(AccessKind kind) { return kind == AccessKind::Load ? Touch::Read : Touch::Write; }

/// Throws a Fault, and changes nothing in `space`, if any of `lanes` is out of bounds.
void perform(Wave &wave, const Transfer &transfer, AddressSpace space, u64 lanes, const Addresses &addresses);

/// Like perform(), with each lane's space told from its address.
void performFlat(Wave &wave, const Transfer &transfer, u64 lanes, const Addresses &addresses);

/// Gives `lanes` the result that they would get from memory that holds zero.
void loadZeros(Wave &wave, const Transfer &transfer, u64 lanes);

[[noreturn]] void failGlobalAccess(const Wave &wave, AccessKind kind, u64 address, unsigned bytes,
                                   std::optional<unsigned> lane);

} // namespace regwave::sim
