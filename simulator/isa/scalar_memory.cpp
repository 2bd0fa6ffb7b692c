// Loads into scalar registers.
#include "simulator/execute/workgroup.h"
#include "simulator/isa/scalar_alu.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim {
namespace {

constexpr Traits ScalarMemory{Unit::ScalarMemory};

struct ScalarLoad {
  unsigned result, base, bytes;
  bool isSigned, isCoherent;
  ScalarSource variableOffset;
  i64 offset;

  ScalarLoad(Syntax &syntax, unsigned bytes, bool isSigned)
      : result(syntax.scalar(0)), base(syntax.scalar(1)), bytes(bytes), isSigned(isSigned),
        isCoherent(syntax.marksCoherent()), offset(syntax.number("offset").value_or(0)) {
    const Operand &given = syntax.operand(2);
    if (given.isConstant())
      offset += given.integer;
    else
      variableOffset = ScalarSource(given, ValueType::Int32);
    for (std::string_view hint : {"glc", "dlc", "th", "scope"}) syntax.flag(hint);
  }

  u64 totalOffset(const Wave &wave) const { return offset + variableOffset.read<u32>(wave); }

  [[gnu::noinline]] void readAndGiveHint(Wave &wave, u64 address, unsigned hintSlot) const {
    if (const Region *region = wave.workgroup->regionOf(address, bytes))
      wave.workgroup->giveHint(hintSlot, *region, AccessKind::Load);
    read(wave, address, bytes);
  }

  /// Reads `wanted` bytes, and clears the rest of the result.
  [[gnu::noinline]] void read(Wave &wave, u64 unaligned, unsigned wanted) const {
    Workgroup &workgroup = *wave.workgroup;
    const u64 address = unaligned & -u64{std::min(bytes, 4u)};
    char *registers = reinterpret_cast<char *>(&wave.sgprs[result]);
    unsigned available = 0;
    if (wanted) {
      // The compiler widens a load up to its alignment, which may take it past the end of a sound access.
      const Region *found = workgroup.regionOf(address, address % wanted ? wanted : 1);
      if (!found) failGlobalAccess(wave, AccessKind::Load, address, wanted, std::nullopt);
      const Region region = *found;
      available = std::min<u64>(wanted, region.end() - address);
      workgroup.announce(wave, {AddressSpace::Global, AccessKind::Load, available, 1, {&address, 1}});
      if (isCoherent) workgroup.notePoll(region);
      if (workgroup.logs(region, AccessKind::Load))
        workgroup.marks->add(isCoherent ? Touch::Poll : Touch::Read, address, available);
      std::copy_n(region.bytesAt(address), available, registers);
    }
    std::fill(registers + available, registers + std::max(bytes, 4u), 0);
    if (isSigned) wave.sgprs[result] = bitField<i32>(wave.sgprs[result], 0, 8 * bytes);
  }
};

template <unsigned Bytes> void defineLoad(InstructionSet &set, const std::string &size) {
  const bool isSigned = size.starts_with('s');
  set.define("s_load_" + size, ScalarMemory, [=](Syntax &syntax, Instruction &instruction) {
    const unsigned hintSlot = RegionHints::slotOf(instruction.address, false);
    instruction.bind([load = ScalarLoad(syntax, Bytes, isSigned), hintSlot](Wave &wave) {
      const u64 address = wave.pair(load.base) + load.totalOffset(wave);
      const RegionHints::Hint &hint = wave.workgroup->hints[hintSlot];
      if (Bytes < 4 || address % 4 || load.isCoherent || !hint.admits(address))
        return load.readAndGiveHint(wave, address, hintSlot);
      std::memcpy(&wave.sgprs[load.result], hint.bytesAt(address), Bytes);
      if (hint.isLogged) wave.workgroup->marks->add(Touch::Read, address, Bytes);
    });
  });
  set.define("s_buffer_load_" + size, ScalarMemory, [=](Syntax &syntax, Instruction &instruction) {
    instruction.bind([load = ScalarLoad(syntax, Bytes, isSigned)](Wave &wave) {
      const u64 stride = std::max(bitField(wave.sgprs[load.base + 1], 16, 14), 1u);
      const u64 end = stride * wave.sgprs[load.base + 2], offset = load.totalOffset(wave);
      const u64 inRange = offset < end ? (end - offset + 3) / 4 * 4 : 0;
      load.read(wave, bitField(wave.pair(load.base), 0, 48) + offset, std::min<u64>(inRange, load.bytes));
    });
  });
}

} // namespace

void defineScalarMemory(InstructionSet &set) {
  defineLoad<1>(set, "ubyte"), defineLoad<1>(set, "sbyte"), defineLoad<2>(set, "ushort"), defineLoad<2>(set, "sshort");
  defineLoad<4>(set, "dword"), defineLoad<8>(set, "dwordx2"), defineLoad<12>(set, "dwordx3");
  defineLoad<16>(set, "dwordx4"), defineLoad<32>(set, "dwordx8"), defineLoad<64>(set, "dwordx16");
}

} // namespace regwave::sim
