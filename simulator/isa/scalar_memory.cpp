// Loads into scalar registers.
#include "simulator/execute/workgroup.h"
#include "simulator/isa/scalar_alu.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim {
namespace {

constexpr Traits ScalarMemory{Unit::ScalarMemory};

struct ScalarLoad {
  unsigned result, base, bytes;
  bool isSigned;
  ScalarSource variableOffset;
  i64 offset;

  ScalarLoad(Syntax &syntax, unsigned bytes, bool isSigned)
      : result(syntax.scalar(0)), base(syntax.scalar(1)), bytes(bytes), isSigned(isSigned),
        offset(syntax.number("offset").value_or(0)) {
    const Operand &given = syntax.operand(2);
    if (given.isConstant())
      offset += given.integer;
    else
      variableOffset = ScalarSource(given, ValueType::Int32);
    for (std::string_view hint : {"glc", "dlc", "th", "scope"}) syntax.flag(hint);
  }

  u64 totalOffset(const Wave &wave) const { return offset + variableOffset.read<u32>(wave); }

  /// Reads `wanted` bytes, and clears the rest of the result.
  void read(Wave &wave, u64 unaligned, unsigned wanted) const {
    Workgroup &workgroup = *wave.workgroup;
    const u64 address = unaligned & -u64{std::min(bytes, 4u)};
    unsigned available = wanted;
    if (wanted && !workgroup.regionOf(address, wanted)) [[unlikely]] {
      // The compiler widens a load up to its alignment, which may take it past the end of a sound access.
      const Region *region = workgroup.regionOf(address, 1);
      if (!region || address % wanted) failGlobalAccess(wave, AccessKind::Load, address, wanted, std::nullopt);
      available = region->address + region->size - address;
    }
    if (available) workgroup.announce(wave, {AddressSpace::Global, AccessKind::Load, available, 1, {&address, 1}});
    char *registers = reinterpret_cast<char *>(&wave.sgprs[result]);
    std::copy_n(reinterpret_cast<const char *>(address), available, registers);
    std::fill(registers + available, registers + std::max(bytes, 4u), 0);
    if (isSigned) wave.sgprs[result] = bitField<i32>(wave.sgprs[result], 0, 8 * bytes);
  }
};

void defineLoad(InstructionSet &set, const std::string &size, unsigned bytes) {
  const bool isSigned = size.starts_with('s');
  set.define("s_load_" + size, ScalarMemory, [=](Syntax &syntax, Instruction &instruction) {
    instruction.bind([load = ScalarLoad(syntax, bytes, isSigned)](Wave &wave) {
      load.read(wave, wave.pair(load.base) + load.totalOffset(wave), load.bytes);
    });
  });
  set.define("s_buffer_load_" + size, ScalarMemory, [=](Syntax &syntax, Instruction &instruction) {
    instruction.bind([load = ScalarLoad(syntax, bytes, isSigned)](Wave &wave) {
      const u64 stride = std::max(bitField(wave.sgprs[load.base + 1], 16, 14), 1u);
      const u64 end = stride * wave.sgprs[load.base + 2], offset = load.totalOffset(wave);
      const u64 inRange = offset < end ? (end - offset + 3) / 4 * 4 : 0;
      load.read(wave, bitField(wave.pair(load.base), 0, 48) + offset, std::min<u64>(inRange, load.bytes));
    });
  });
}

} // namespace

void defineScalarMemory(InstructionSet &set) {
  defineLoad(set, "ubyte", 1), defineLoad(set, "sbyte", 1), defineLoad(set, "ushort", 2), defineLoad(set, "sshort", 2);
  defineLoad(set, "dword", 4);
  for (unsigned dwords : {2, 3, 4, 8, 16}) defineLoad(set, "dwordx" + std::to_string(dwords), 4 * dwords);
}

} // namespace regwave::sim
