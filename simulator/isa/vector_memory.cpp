// Global, flat, scratch and buffer instructions. They share their operations, and differ in how they form addresses.
#include "simulator/fault.h"
#include "simulator/isa/atomics.h"
#include "simulator/isa/quick_transfer.h"
#include "simulator/isa/row_transfer.h"
#include "simulator/isa/scalar_alu.h"
#include "simulator/isa/vector_operation.h"

namespace regwave::sim {
namespace {

using Part = Transfer::Part;
using Operations = std::vector<std::pair<std::string, Transfer>>;

constexpr Traits VectorMemory{Unit::VectorMemory};

template <class T> void addIntegerAtomics(Operations &operations, const std::string &suffix) {
  using namespace atomic;
  using Signed = std::make_signed_t<T>;
  const Operations atomics = {{"swap", of<T, exchanged<T>>()},
                              {"cmpswap", of<T, swappedIfEqual<T>>()},
                              {"add", of<T, sum<T>>()},
                              {"sub", of<T, difference<T>>()},
                              {"smin", of<Signed, smaller<Signed>>()},
                              {"smax", of<Signed, larger<Signed>>()},
                              {"umin", of<T, smaller<T>>()},
                              {"umax", of<T, larger<T>>()},
                              {"and", of<T, bitAnd<T>>()},
                              {"or", of<T, bitOr<T>>()},
                              {"xor", of<T, bitXor<T>>()},
                              {"inc", of<T, incremented<T>>()},
                              {"dec", of<T, decremented<T>>()}};
  for (const auto &[name, transfer] : atomics) operations.emplace_back(("atomic_" + name).append(suffix), transfer);
}

Operations atomics(const Gpu &gpu) {
  using namespace atomic;
  Operations operations = {{"atomic_add_f32", floatSumOf<f32>()},
                           {"atomic_min_f32", extremeOf<f32, false>(gpu)},
                           {"atomic_max_f32", extremeOf<f32, true>(gpu)},
                           {"atomic_cmpswap_f32", of<f32, floatSwappedIfEqual<f32>>()},
                           {"atomic_sub_clamp", of<u32, clampedDifference>()},
                           {"atomic_cond_sub", of<u32, differenceIfEnough>()},
                           {"atomic_add_f64", floatSumOf<f64>()},
                           {"atomic_min_f64", extremeOf<f64, false>(gpu)},
                           {"atomic_max_f64", extremeOf<f64, true>(gpu)},
                           {"atomic_pk_add_f16", of<HalfPair, sumOfHalves>()},
                           {"atomic_pk_add_bf16", of<BfloatPair, sumOfBfloats>()}};
  for (auto &[name, transfer] : operations) {
    using enum Transfer::Denormals;
    if (gpu.architecture == Architecture::Cdna2 && name == "atomic_add_f32") transfer.elsewhere = InputsFlushed;
    if (gpu.architecture == Architecture::Rdna3 && name != "atomic_add_f32") transfer.elsewhere = ByMode;
    if (gpu.architecture == Architecture::Rdna4) transfer.inLds = Kept;
  }
  addIntegerAtomics<u32>(operations, "");
  addIntegerAtomics<u64>(operations, "_x2");
  return operations;
}

Operations loadsAndStores() {
  constexpr AccessKind Load = AccessKind::Load, Store = AccessKind::Store;
  Operations operations = {{"load_ubyte", {Load, 1}},
                           {"load_sbyte", {Load, 1, true}},
                           {"load_ushort", {Load, 2}},
                           {"load_sshort", {Load, 2, true}},
                           {"load_ubyte_d16", {Load, 1, false, Part::LowHalf}},
                           {"load_ubyte_d16_hi", {Load, 1, false, Part::HighHalf}},
                           {"load_sbyte_d16", {Load, 1, true, Part::LowHalf}},
                           {"load_sbyte_d16_hi", {Load, 1, true, Part::HighHalf}},
                           {"load_short_d16", {Load, 2, false, Part::LowHalf}},
                           {"load_short_d16_hi", {Load, 2, false, Part::HighHalf}},
                           {"store_byte", {Store, 1}},
                           {"store_short", {Store, 2}},
                           {"store_byte_d16_hi", {Store, 1, false, Part::HighHalf}},
                           {"store_short_d16_hi", {Store, 2, false, Part::HighHalf}}};
  for (unsigned dwords = 1; dwords <= 4; ++dwords) {
    const std::string size = dwords == 1 ? "dword" : "dwordx" + std::to_string(dwords);
    operations.emplace_back("load_" + size, Transfer{Load, 4 * dwords});
    operations.emplace_back("store_" + size, Transfer{Store, 4 * dwords});
  }
  return operations;
}

/// There are no caches to steer. Returns whether an atomic gives back the old value.
bool readCachePolicy(Transfer &transfer, Syntax &syntax) {
  for (std::string_view hint : {"sc1", "nt", "slc", "dlc", "scc", "scope"}) syntax.flag(hint);
  transfer.isCoherent = syntax.marksCoherent();
  return syntax.word("th").value_or("").ends_with("_RETURN") || syntax.flag("sc0") || syntax.flag("glc");
}

/// A compare-and-swap has the value to expect in the registers after its data.
void setData(Transfer &transfer, const Syntax &syntax, unsigned position) {
  transfer.data = syntax.row(position);
  if (syntax.operand(position).count * 4 == 2 * transfer.bytes && transfer.kind == AccessKind::Atomic)
    transfer.second = transfer.data + transfer.bytes / 4;
}

enum class Segment { Flat, Global, Scratch };

/// An address is the sum of a vector part, a scalar part and an offset. Either part may be "off".
template <Segment Where> struct FlatAddress {
  Operand vector, scalar;
  i64 offset;

  [[gnu::always_inline]] void compute(const Wave &wave, Addresses &addresses) const {
    const u64 base = offset + (hasScalar() ? wave.pair(scalar.index) : 0);
    const Row &low = wave.rows[vector.index], &high = wave.rows[vector.index + 1];
    if (!hasVector())
      addresses.fill(static_cast<u32>(base));
    else if (Where == Segment::Scratch)
      for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = static_cast<u32>(base + low[lane]);
    else if (hasScalar())
      for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = base + low[lane];
    else
      for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = base + (low[lane] | u64{high[lane]} << 32);
  }

  bool hasScalar() const { return scalar.kind == Operand::Kind::Scalar; }
  bool hasVector() const { return vector.kind == Operand::Kind::Vector; }
  const Row *rowsOf(const Wave &wave) const { return hasVector() ? &wave.rows[vector.index] : &Zeros; }
  u32 scratchBias(const Wave &wave) const { return offset + (hasScalar() ? wave.sgprs[scalar.index] : 0); }

  [[gnu::always_inline]] bool accessQuickly(Wave &wave, const QuickTransfer &quick) const {
    const Row *rows = rowsOf(wave);
    if (Where == Segment::Scratch) return quick.inScratch(wave, {wave.exec(), *rows, scratchBias(wave)});
    return hasScalar() ? quick.inGlobal(wave, wave.pair(scalar.index) + offset, {wave.exec(), *rows})
                       : hasVector() && quick.atAddresses(wave, wave.exec(), rows, offset, Where == Segment::Flat);
  }

  [[gnu::noinline]] void access(Wave &wave, const Transfer &transfer, u64 lanes) const {
    Addresses addresses;
    compute(wave, addresses);
    if (Where == Segment::Flat) return performFlat(wave, transfer, lanes, addresses);
    perform(wave, transfer, Where == Segment::Global ? AddressSpace::Global : AddressSpace::Scratch, lanes, addresses);
  }
};

/// The operands are: the result if there is one, the vector address, the data if there is any, the scalar address.
template <Segment Where> FlatAddress<Where> readOperands(Transfer &transfer, Syntax &syntax, Instruction &instruction) {
  const bool returns = readCachePolicy(transfer, syntax);
  unsigned next = 0;
  if (transfer.kind == AccessKind::Load || (transfer.kind == AccessKind::Atomic && returns))
    transfer.result = syntax.row(next++);
  FlatAddress<Where> address{syntax.operand(next++), {}, syntax.number("offset").value_or(0)};
  if (transfer.kind != AccessKind::Load) setData(transfer, syntax, next++);
  if (Where != Segment::Flat) address.scalar = syntax.operand(next);
  instruction.returnsData = transfer.result != Transfer::Nowhere;
  return address;
}

template <Segment Where> struct FlatAccess {
  FlatAddress<Where> address;
  QuickTransfer quick;

  [[gnu::noinline]] void run(Wave &wave) const {
    if (address.accessQuickly(wave, quick)) return;
    const u64 left =
        Where == Segment::Flat ? quick.inEachSpace(wave, address.rowsOf(wave), address.offset) : wave.exec();
    if (left) address.access(wave, quick.transfer, left);
  }
};

template <AccessKind Kind, bool HasScalar, Segment Where>
void bindDword(const FlatAccess<Where> &access, Instruction &instruction) {
  instruction.bindVectorised([access](Wave &wave) {
    const auto &[address, quick] = access;
    const u64 base = address.offset + (HasScalar ? wave.pair(address.scalar.index) : 0);
    if (!moveGlobalRow<Kind, !HasScalar>(wave, quick.transfer, quick.hintSlot, base, &wave.rows[address.vector.index]))
      access.run(wave);
  });
}

template <Segment Where> void bindFlat(Transfer transfer, Syntax &syntax, Instruction &instruction) {
  using enum AccessKind;
  const FlatAddress<Where> address = readOperands<Where>(transfer, syntax, instruction);
  const FlatAccess<Where> access{address, QuickTransfer(transfer, instruction.address)};
  if constexpr (Where == Segment::Scratch) {
    instruction.bindVectorised([access](Wave &wave) {
      const auto &[address, quick] = access;
      if (!moveScratchRows(wave, quick.transfer, *address.rowsOf(wave), address.scratchBias(wave))) access.run(wave);
    });
  } else if (transfer.kind == Atomic || transfer.isCoherent || transfer.bytes != 4 || !address.hasVector()) {
    instruction.bind([access](Wave &wave) { access.run(wave); });
  } else if (address.hasScalar()) {
    (transfer.kind == Load ? bindDword<Load, true, Where> : bindDword<Store, true, Where>)(access, instruction);
  } else {
    (transfer.kind == Load ? bindDword<Load, false, Where> : bindDword<Store, false, Where>)(access, instruction);
  }
}

/// Up to 32 registers and as many dwords. M0 has a bit for each that moves, and the others need not exist.
template <Segment Where> void bindBlock(Transfer transfer, Syntax &syntax, Instruction &instruction) {
  const FlatAddress<Where> first = readOperands<Where>(transfer, syntax, instruction);
  instruction.registers.vgprs = first.vector.index + first.vector.count;
  instruction.bind([transfer, first](Wave &wave) {
    forEachLane(wave.sgprs[sgpr::M0], [&](unsigned word) {
      Transfer one = transfer;
      unsigned &row = one.kind == AccessKind::Load ? one.result : one.data;
      row = indexedRow(wave, row, word, 1);
      FlatAddress<Where>{first.vector, first.scalar, first.offset + 4 * word}.access(wave, one, wave.exec());
    });
  });
}

/// The lanes take consecutive dwords from a scalar address.
void bindByLane(Transfer transfer, Syntax &syntax, Instruction &instruction) {
  readCachePolicy(transfer, syntax);
  instruction.returnsData = transfer.kind == AccessKind::Load;
  (instruction.returnsData ? transfer.result : transfer.data) = syntax.row(0);
  instruction.bind([transfer, base = syntax.scalar(1), offset = syntax.number("offset").value_or(0)](Wave &wave) {
    Addresses addresses;
    for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = wave.pair(base) + offset + LaneOffsets[lane];
    perform(wave, transfer, AddressSpace::Global, wave.exec(), addresses);
  });
}

/// Each lane's value goes to M0 + offset + 4 * lane, or 16 * lane if it is wider than a dword.
void storeStagedInLds(Wave &wave, i64 offset, unsigned bytes) {
  Addresses addresses;
  const u64 first = bitField(wave.sgprs[sgpr::M0], 0, 18) + offset;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = first + (bytes > 4 ? 16 : 4) * lane;
  perform(wave, {.kind = AccessKind::Store, .bytes = std::max(bytes, 4u), .data = StagingRow}, AddressSpace::Lds,
          wave.exec(), addresses);
}

template <Segment Where> void bindLoadToLds(Transfer transfer, Syntax &syntax, Instruction &instruction) {
  readCachePolicy(transfer, syntax);
  transfer.result = StagingRow;
  const FlatAddress<Where> address{syntax.operand(0), syntax.operand(1), syntax.number("offset").value_or(0)};
  instruction.bind([transfer, address](Wave &wave) {
    address.access(wave, transfer, wave.exec());
    storeStagedInLds(wave, address.offset, transfer.bytes);
  });
}

/// The four scalar registers that describe a buffer.
struct Resource {
  u64 base;
  u32 stride, records, indexStride, rangeRule, format;
  u32 swizzleBytes; ///< How many bytes of a record stay together, or 0 if they all do.
  bool addsLane, isCdna;

  Resource(const Wave &wave, unsigned first, bool isCdna)
      : base(bitField(wave.pair(first), 0, 48)), stride(bitField(wave.sgprs[first + 1], 16, 14)),
        records(wave.sgprs[first + 2]), isCdna(isCdna) {
    const u32 swizzle = wave.sgprs[first + 1] >> 30, flags = wave.sgprs[first + 3];
    indexStride = 8 << bitField(flags, 21, 2), addsLane = bitField(flags, 23, 1), rangeRule = bitField(flags, 28, 2);
    format = isCdna ? bitField(flags, 15, 4) : bitField(flags, 12, 6);
    swizzleBytes = isCdna ? swizzle / 2 * 4 : swizzle == 3 ? 16 : swizzle * 4;
    if (isCdna && addsLane) stride |= format << 14;
  }

  /// Whether it is a plain range of bytes, when used without an index.
  bool isRaw() const { return format && !addsLane && !swizzleBytes && (isCdna || rangeRule == 3); }

  /// CDNA tells the kind of buffer from its use. RDNA has a field for it. Without a format, nothing is bound.
  bool holds(bool hasIndex, u32 index, u64 offset, u32 scalarOffset, unsigned bytes) const {
    if (!format && !addsLane) return false;
    if (isCdna) return addsLane || (hasIndex && stride != 0 ? index : offset) < records;
    if (rangeRule == 3 && !(swizzleBytes && stride)) return offset + scalarOffset + bytes <= records;
    if (rangeRule == 2) return records != 0;
    return index < records && (rangeRule == 1 || offset + bytes <= stride);
  }

  u64 offsetOf(u32 index, u32 offset) const {
    if (!swizzleBytes) return u64{index} * stride + offset;
    const u32 within = offset & (swizzleBytes - 1);
    return (u64{index / indexStride} * stride + offset - within) * indexStride + index % indexStride * swizzleBytes +
           within;
  }
};

/// The buffer's own range check is no fault: a lane outside it reads zero and writes nothing.
struct BufferAccess {
  Transfer transfer;
  QuickTransfer quick{transfer};
  bool isCdna, hasIndex, hasOffset, toLds;
  unsigned vector = 0, resource = 0;
  ScalarSource scalarOffset;
  u32 offset;

  BufferAccess(const Gpu &gpu, const Transfer &operation, Syntax &syntax)
      : transfer(operation), isCdna(gpu.isCdna()), hasIndex(syntax.flag("idxen")), hasOffset(syntax.flag("offen")),
        toLds(syntax.flag("lds")), offset(syntax.number("offset").value_or(0)) {
    const bool returns = readCachePolicy(transfer, syntax);
    unsigned next = toLds ? 0 : 1;
    if (transfer.kind != AccessKind::Load) setData(transfer, syntax, 0);
    if (transfer.kind == AccessKind::Load || (transfer.kind == AccessKind::Atomic && returns))
      transfer.result = toLds ? StagingRow : syntax.row(0);
    vector = syntax.operand(next++).index;
    resource = syntax.scalar(next++);
    scalarOffset = ScalarSource(syntax.operand(next), ValueType::Int32);
    quick.transfer = transfer;
  }

  /// The scalar part of the address counts the bytes of the whole wave, and the rest those of one lane.
  [[gnu::always_inline]] void accessScratch(Wave &wave, u64 base, const Row &offsets) const {
    const u32 frame = (base - ScratchBufferBase) / MaxLanes + offset;
    if (moveScratchRows(wave, transfer, offsets, frame) || quick.inScratch(wave, {wave.exec(), offsets, frame})) return;
    Addresses addresses;
    for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = static_cast<u32>(frame + offsets[lane]);
    perform(wave, transfer, AddressSpace::Scratch, wave.exec(), addresses);
  }

  void operator()(Wave &wave) const {
    const Resource buffer(wave, resource, isCdna);
    const Row &givenOffsets = hasOffset ? wave.rows[vector + hasIndex] : Zeros;
    const u32 start = scalarOffset.read<u32>(wave);
    const u64 base = buffer.base + start;
    if (buffer.base >> 40 == ScratchBufferBase >> 40) return accessScratch(wave, base, givenOffsets);
    // Observers are told of a buffer access a dword at a time.
    if (!hasIndex && !toLds && buffer.isRaw() && !wave.workgroup->isObserved() &&
        quick.inGlobal(wave, base, {wave.exec(), givenOffsets, offset},
                       i64{buffer.records} - (isCdna ? 0 : start) - transfer.bytes))
      return;
    // Copies, since a load may overwrite them.
    const Row indices = hasIndex ? wave.rows[vector] : Zeros, offsets = givenOffsets;
    // Each dword of a wide load or store is checked on its own.
    Transfer piece = transfer;
    if (transfer.kind != AccessKind::Atomic) piece.bytes = std::min(transfer.bytes, 4u);
    for (unsigned done = 0; done < transfer.bytes; done += piece.bytes, ++piece.result, ++piece.data) {
      Addresses addresses;
      u64 inRange = 0;
      for (unsigned lane = 0; lane < MaxLanes; ++lane) {
        const u32 index = indices[lane] + (buffer.addsLane ? lane : 0), within = offsets[lane] + offset + done;
        addresses[lane] = base + buffer.offsetOf(index, within);
        inRange |= u64{buffer.holds(hasIndex, index, within, start, piece.bytes)} << lane;
      }
      perform(wave, piece, AddressSpace::Global, wave.exec() & inRange, addresses);
      if (transfer.result != Transfer::Nowhere) loadZeros(wave, piece, wave.exec() & ~inRange);
    }
    if (toLds) storeStagedInLds(wave, offset, transfer.bytes);
  }
};

void bindBuffer(const Gpu *gpu, Transfer transfer, Syntax &syntax, Instruction &instruction) {
  const BufferAccess access(*gpu, transfer, syntax);
  instruction.returnsData = access.transfer.result != Transfer::Nowhere;
  instruction.bindVectorised(access);
}

} // namespace

void defineVectorMemory(InstructionSet &set) {
  auto define = [&](const std::string &mnemonic, auto bind, const Transfer &transfer) {
    set.define(mnemonic, VectorMemory, std::bind_front(bind, transfer));
  };
  for (const Transfer &transfer : {Transfer{AccessKind::Load}, Transfer{AccessKind::Store}}) {
    const std::string name = transfer.kind == AccessKind::Load ? "load" : "store";
    define("global_" + name + "_addtid_b32", bindByLane, transfer);
    define("global_" + name + "_block", bindBlock<Segment::Global>, transfer);
    define("scratch_" + name + "_block", bindBlock<Segment::Scratch>, transfer);
  }
  for (const Operations &operations : {loadsAndStores(), atomics(set.gpu)})
    for (const auto &[name, transfer] : operations) {
      define("flat_" + name, bindFlat<Segment::Flat>, transfer);
      define("global_" + name, bindFlat<Segment::Global>, transfer);
      define("buffer_" + name, std::bind_front(bindBuffer, &set.gpu), transfer);
      if (transfer.kind == AccessKind::Atomic) continue;
      define("scratch_" + name, bindFlat<Segment::Scratch>, transfer);
      if (transfer.kind != AccessKind::Load || transfer.part != Part::Whole) continue;
      const std::string toLds = "load_lds" + name.substr(std::string_view("load").size());
      define("global_" + toLds, bindLoadToLds<Segment::Global>, transfer);
      define("scratch_" + toLds, bindLoadToLds<Segment::Scratch>, transfer);
    }
}

} // namespace regwave::sim
