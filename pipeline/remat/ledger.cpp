#include "pipeline/remat/ledger.h"

#include "llvm/CodeGen/LiveIntervals.h"

using namespace llvm;

namespace regwave::remat {

Ledger::Ledger(const ValueGraph &graph, const LivePressure &pressure, const LiveIntervals &intervals) : graph(&graph) {
  constexpr int HighestLevel = 30000;
  for (Point point = 0; point < graph.timeline.size(); ++point) {
    const MachineInstr *instruction = graph.timeline.instructionAt(point);
    const Pressure level = pressure.before(instruction ? intervals.getInstructionIndex(*instruction)
                                                       : intervals.getMBBEndIdx(graph.timeline.blockAt(point).code));
    for (Bank bank : Banks) levels[bank].push_back(std::min(level[bank], HighestLevel));
  }
  for (const Value &value : graph.values) ends.push_back(value.end());
}

Pressure Ledger::peak(Span span) const {
  Pressure peak{};
  for (Bank bank : Banks)
    for (size_t point = span.begin; point < span.end; ++point)
      peak[bank] = std::max<int>(peak[bank], levels[bank][point]);
  return peak;
}

int Ledger::pointsOver(int level, Bank bank, Span span) const {
  const int16_t threshold = level;
  int count = 0;
  for (size_t point = span.begin; point < span.end; ++point) count += levels[bank][point] > threshold;
  return count;
}

void Ledger::add(Bank bank, Span span, int registers) {
  for (size_t point = span.begin; point < span.end; ++point) levels[bank][point] += registers;
}

void Ledger::forEachSpan(ValueId id, Span window, function_ref<void(Span)> visit) const {
  const Value &value = graph->values[id];
  auto visitPart = [&](Span span) { visit({std::max(span.begin, window.begin), std::min(span.end, window.end)}); };
  for (Span span : value.life) visitPart(span);
  visitPart({value.end(), Nowhere});
}

int Ledger::reliefOfEnding(ValueId value, Point end) const {
  int relief = 0;
  forEachSpan(value, {end, ends[value]}, [&](Span span) { relief += hotPoints(graph->values[value].bank, span); });
  return relief;
}

int Ledger::burdenOfKeeping(ValueId value, Point end) const {
  int burden = 0;
  forEachSpan(value, {ends[value], end}, [&](Span span) { burden += fullPoints(graph->values[value].bank, span); });
  return burden;
}

void Ledger::setEnd(ValueId value, Point end) {
  const Point old = std::exchange(ends[value], end);
  forEachSpan(value, {std::min(old, end), std::max(old, end)},
              [&](Span span) { add(graph->values[value].bank, span, end > old ? 1 : -1); });
}

} // namespace regwave::remat
