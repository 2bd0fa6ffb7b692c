// Loads into scalar registers.
#include "simulator/execute/workgroup.h"
#include "simulator/isa/scalar_alu.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim {
namespace {

constexpr Traits ScalarMemory{Unit::ScalarMemory};

struct ScalarLoad {
  unsigned result, base, bytes;
  ScalarSource variableOffset;
  i64 offset;

  ScalarLoad(Syntax &syntax, unsigned bytes)
      : result(syntax.scalar(0)), base(syntax.scalar(1)), bytes(bytes), offset(syntax.number("offset").value_or(0)) {
    const Operand &given = syntax.operand(2);
    if (given.isConstant())
      offset += given.integer;
    else
      variableOffset = ScalarSource(given, ValueType::Int32);
    syntax.flag("glc");
  }

  u64 totalOffset(const Wave &wave) const { return offset + variableOffset.read<u32>(wave); }

  /// Reads `wanted` bytes, and clears the rest of the result.
  void read(Wave &wave, u64 unaligned, unsigned wanted) const {
    Workgroup &workgroup = *wave.workgroup;
    const u64 address = unaligned & ~u64{3};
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
    std::fill(registers + available, registers + bytes, 0);
  }
};

} // namespace

void defineScalarMemory(InstructionSet &set) {
  for (unsigned dwords : {1, 2, 4, 8, 16}) {
    const std::string size = dwords == 1 ? "dword" : "dwordx" + std::to_string(dwords);
    set.define("s_load_" + size, ScalarMemory, [dwords](Syntax &syntax, Instruction &instruction) {
      instruction.bind([load = ScalarLoad(syntax, 4 * dwords)](Wave &wave) {
        load.read(wave, wave.pair(load.base) + load.totalOffset(wave), load.bytes);
      });
    });
    set.define("s_buffer_load_" + size, ScalarMemory, [dwords](Syntax &syntax, Instruction &instruction) {
      instruction.bind([load = ScalarLoad(syntax, 4 * dwords)](Wave &wave) {
        const u64 stride = std::max(bitField(wave.sgprs[load.base + 1], 16, 14), 1u);
        const u64 size = stride * wave.sgprs[load.base + 2], offset = load.totalOffset(wave);
        const u64 inRange = offset < size ? (size - offset + 3) / 4 * 4 : 0;
        load.read(wave, bitField(wave.pair(load.base), 0, 48) + offset, std::min<u64>(inRange, load.bytes));
      });
    });
  }
  for (std::string_view mnemonic : {"s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol"})
    set.define(mnemonic, ScalarMemory, [](Syntax &, Instruction &instruction) { instruction.bind([](Wave &) {}); });
}

} // namespace regwave::sim
