#include "pipeline/remat/values.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#include <bit>

using namespace llvm;

namespace regwave::remat {
namespace {

/// A lane mask has a bit for each half of a dword. The result has one for each dword that the mask touches.
uint32_t dwordsIn(LaneBitmask lanes) {
  uint32_t dwords = 0;
  for (uint64_t rest = lanes.getAsInteger(); rest; rest &= rest - 1) dwords |= 1u << (std::countr_zero(rest) / 2);
  return dwords;
}

void forEachDword(uint32_t dwords, auto action) {
  for (; dwords; dwords &= dwords - 1) action(std::countr_zero(dwords));
}

void sortAndJoin(SmallVectorImpl<Span> &spans) {
  if (spans.size() < 2) return;
  sort(spans, [](Span a, Span b) { return a.begin < b.begin; });
  Span *last = spans.begin();
  for (Span span : drop_begin(spans))
    if (span.begin == last->end)
      last->end = span.end;
    else
      *++last = span;
  spans.erase(last + 1, spans.end());
}

} // namespace

bool Value::isLiveAt(Point point) const {
  const Span *span = partition_point(life, [&](Span each) { return each.end <= point; });
  return span != life.end() && span->begin <= point;
}

ValueId ValueGraph::Part::valueOf(unsigned number, unsigned dword) const {
  return first + number * std::popcount(dwords) + std::popcount(dwords & ((1u << dword) - 1));
}

ValueGraph::ValueGraph(const MachineFunction &function, const LiveIntervals &intervals, const Timeline &timeline)
    : timeline(timeline), rules(function), steps(timeline.size()), registers(function.getRegInfo()),
      intervals(intervals) {
  values.reserve(2 * timeline.size());
  reads.reserve(2 * timeline.size());
  for (const Block &block : timeline.blocks()) {
    addSteps(block);
    followFlags(block);
  }
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index)
    if (const Register reg = Register::index2VirtReg(index); !registers.reg_nodbg_empty(reg)) addRegister(reg);
}

void ValueGraph::addSteps(const Block &block) {
  for (Point point = block.first; point < block.last; ++point) {
    const MachineInstr &instruction = *timeline.instructionAt(point);
    steps[point].obstacle = rules.obstacleTo(instruction);
    steps[point].dependsOnExec = rules.dependsOnExec(instruction);
    steps[point].cost = rules.costOf(instruction);
  }
}

void ValueGraph::followFlags(const Block &block) {
  // The reads that still wait for their writer, on a walk up the block. Those of later blocks have no point.
  SmallVector<std::pair<Register, Point>> waiting;
  for (const MachineBasicBlock *successor : block.code->successors())
    for (const auto &liveIn : successor->liveins())
      if (rules.flagBit(liveIn.PhysReg)) waiting.emplace_back(liveIn.PhysReg, Nowhere);
  steps[block.last].flagsAreLive = !waiting.empty();

  for (Point point = block.last; point-- > block.first;) {
    Step &step = steps[point];
    const MachineInstr &instruction = *timeline.instructionAt(point);
    for (const MachineOperand &def : instruction.all_defs())
      erase_if(waiting, [&](const auto &read) {
        const auto [flag, reader] = read;
        if (rules.flagBit(flag) != rules.flagBit(def.getReg())) return false;
        if (reader != Nowhere && flag == def.getReg() && steps[reader].obstacle == Obstacle::None) {
          steps[reader].flagSource = point;
          return true;
        }
        step.flagsEscape = true;
        if (reader != Nowhere && steps[reader].obstacle == Obstacle::None) steps[reader].obstacle = Obstacle::Effects;
        return registers.getTargetRegisterInfo()->isSubRegisterEq(def.getReg(), flag);
      });
    for (const MachineOperand &use : instruction.all_uses()) {
      if (!rules.flagBit(use.getReg())) continue;
      if (std::exchange(step.flagUse, &use)) step.obstacle = Obstacle::Effects;
      waiting.emplace_back(use.getReg(), point);
    }
    step.flagsAreLive = !waiting.empty();
  }
  for (const auto &[flag, reader] : waiting)
    if (reader != Nowhere) steps[reader].obstacle = Obstacle::Effects;
}

uint32_t ValueGraph::dwordsOf(Register reg, unsigned subRegister) const {
  const TargetRegisterInfo &info = *registers.getTargetRegisterInfo();
  if (subRegister) return dwordsIn(info.getSubRegIndexLaneMask(subRegister));
  return maskTrailingOnes<uint32_t>(divideCeil(info.getRegSizeInBits(*registers.getRegClass(reg)), 32));
}

/// Halves of a dword that lead lives of their own are left alone.
bool ValueGraph::canFollow(Register reg) const {
  if (!intervals.hasInterval(reg)) return false;
  const LiveInterval &interval = intervals.getInterval(reg);
  for (const LiveInterval::SubRange &part : interval.subranges())
    if (static_cast<int>(part.LaneMask.getNumLanes()) != 2 * std::popcount(dwordsIn(part.LaneMask))) return false;
  return none_of(registers.reg_nodbg_operands(reg), [&](const MachineOperand &operand) {
    return operand.getParent()->isBundled() || (operand.isDef() && operand.getSubReg() && !interval.hasSubRanges());
  });
}

void ValueGraph::addRegister(Register reg) {
  if (!canFollow(reg)) {
    for (const MachineInstr &instruction : registers.reg_nodbg_instructions(reg))
      steps[timeline.pointOf(*getBundleStart(instruction.getIterator()))].obstacle = Obstacle::Effects;
    return;
  }
  const LiveInterval &interval = intervals.getInterval(reg);
  SmallVector<Part, 4> parts;
  for (const LiveInterval::SubRange &part : interval.subranges())
    parts.push_back(addPart(reg, part, dwordsIn(part.LaneMask) & dwordsOf(reg)));
  if (parts.empty()) parts.push_back(addPart(reg, interval, dwordsOf(reg)));
  for (const MachineOperand &use : registers.use_nodbg_operands(reg))
    if (!use.isUndef()) addRead(use, parts);
}

Point ValueGraph::pointAt(SlotIndex slot) const {
  if (slot.isBlock()) return timeline.blockOf(*intervals.getMBBFromIndex(slot)).first;
  return timeline.pointOf(*intervals.getInstructionFromIndex(slot));
}

void ValueGraph::addSpans(SlotIndex start, SlotIndex end, SmallVectorImpl<Span> &life) const {
  Point begin = pointAt(start);
  const Block *block = &timeline.blockAt(begin);
  if (!start.isBlock()) ++begin;
  while (intervals.getMBBEndIdx(block->code) < end) {
    life.push_back({begin, block->last + 1});
    block = &timeline.blockOf(*block->code->getNextNode());
    begin = block->first;
  }
  const Point last = end.isBlock() ? block->last : pointAt(end);
  if (begin <= last) life.push_back({begin, last + 1});
}

ValueGraph::Part ValueGraph::addPart(Register reg, const LiveRange &range, uint32_t dwords) {
  SmallVector<Value, 2> numbered;
  for (const VNInfo *number : range.vnis()) {
    const bool isMerged = number->isUnused() || number->isPHIDef();
    const Point def = number->isUnused() ? 0 : pointAt(number->def);
    // A write marked undef ends the life of the dwords that it leaves out, too.
    const bool isOnlyWrite = !isMerged && all_of(registers.def_operands(reg), [&](const MachineOperand &write) {
      const Point at = timeline.pointOf(*write.getParent());
      if (at == def) return true;
      return !(dwordsOf(reg, write.getSubReg()) & dwords) && (!write.isUndef() || timeline.precedes(at, def));
    });
    numbered.push_back({.bank = bankOf(reg, registers), .isMerged = isMerged, .isOnlyWrite = isOnlyWrite, .def = def});
  }
  for (const LiveRange::Segment &segment : range)
    addSpans(segment.start, segment.end, numbered[segment.valno->id].life);
  for (const VNInfo *merged : range.vnis()) {
    if (merged->isUnused() || !merged->isPHIDef()) continue;
    for (const MachineBasicBlock *from : intervals.getMBBFromIndex(merged->def)->predecessors())
      if (const VNInfo *incoming = range.getVNInfoBefore(intervals.getMBBEndIdx(from))) {
        Value &value = numbered[incoming->id];
        value.mergesAt = std::max(value.mergesAt, timeline.reach(value.def, timeline.blockOf(*from).last));
      }
  }

  const Part part{&range, dwords, static_cast<ValueId>(values.size())};
  for (Value &value : numbered) {
    sortAndJoin(value.life);
    forEachDword(dwords, [&](unsigned dword) {
      if (!value.isMerged) steps[value.def].writes.push_back(values.size());
      values.emplace_back(value).dword = dword;
    });
  }
  return part;
}

void ValueGraph::addRead(const MachineOperand &use, ArrayRef<Part> parts) {
  const ReadId id = reads.size();
  Read &read = reads.emplace_back(Read{.at = timeline.pointOf(*use.getParent()), .operand = &use});
  const SlotIndex slot = intervals.getInstructionIndex(*use.getParent());
  const uint32_t wanted = dwordsOf(use.getReg(), use.getSubReg());
  for (const Part &part : parts)
    if (const VNInfo *number = part.dwords & wanted ? part.range->getVNInfoAt(slot) : nullptr)
      forEachDword(part.dwords & wanted,
                   [&](unsigned dword) { read.values.push_back(part.valueOf(number->id, dword)); });
  read.isWhole = static_cast<int>(read.values.size()) == std::popcount(wanted);
  for (ValueId value : read.values) values[value].reads.push_back(id);
  steps[read.at].reads.push_back(id);
}

} // namespace regwave::remat
