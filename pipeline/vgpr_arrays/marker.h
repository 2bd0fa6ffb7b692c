// A marker is inline assembly that stands for one event in the life of an object's registers. The back end carries it
// along unread and in order. Its text does not assemble, so one that is left over cannot pass for code.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"

#include <optional>
#include <vector>

namespace llvm {
class IRBuilderBase;
class MachineFunction;
class MachineInstr;
class MachineOperand;
class Value;
} // namespace llvm

namespace regwave::vgpr {

struct Registers {
  unsigned first = 0, count = 0;

  unsigned end() const { return first + count; }
  auto numbers() const { return llvm::seq(first, end()); }
  bool overlaps(Registers other) const { return first < other.end() && other.first < end(); }
  std::string name() const; ///< "v[4:7]"
};

struct Marker {
  /// An Anchor only passes a value on, and so keeps what computes it from sinking past later markers.
  enum Kind { Start, End, Read, Write, IndexedRead, IndexedWrite, Anchor };

  Kind kind;
  Registers reach;   ///< All that it may touch.
  unsigned base = 0; ///< The register that an index of 0 selects.

  bool isIndexed() const { return kind == IndexedRead || kind == IndexedWrite; }
  bool isAccess() const { return kind != Start && kind != End; }
  bool usesRegisters() const { return kind != Start && kind != Write; }
  bool definesRegisters() const { return kind == Start || kind == Write || kind == IndexedWrite; }
};

/// The operands are the dword to write and then the index, where the kind has them. The index must be uniform.
llvm::Value *emit(llvm::IRBuilderBase &builder, const Marker &marker, llvm::ArrayRef<llvm::Value *> operands = {});

struct MachineMarker : Marker {
  llvm::MachineInstr *instruction;

  llvm::MachineOperand &data() const;
  llvm::MachineOperand &index() const;
};

std::optional<MachineMarker> asMarker(llvm::MachineInstr &instruction);
std::vector<MachineMarker> markersOf(llvm::MachineFunction &function);

} // namespace regwave::vgpr
