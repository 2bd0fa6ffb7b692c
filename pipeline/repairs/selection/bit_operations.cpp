// gfx950 computes any function of three values with v_bitop3, from a truth table. LLVM builds the table while it is
// still choosing the three, and keeps columns that belong to a value which it has since replaced:
//
//   t = a & c;  ((b ^ t) | t) & ~t    // gets the table 0x72, not 0x70
//
// So the table is worked out again from the final choice.
#include "pipeline/repairs/selection/dag.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr std::array<uint8_t, 3> Columns = {0xf0, 0xcc, 0xaa};
/// Past this LLVM's own search would take exponential time.
constexpr unsigned Depth = 24;

using Tables = SmallDenseMap<SDValue, std::optional<uint8_t>, 16>;

/// There is none if the value depends on something other than the chosen three.
std::optional<uint8_t> tableOf(SDValue value, Tables &tables, unsigned depth = 0) {
  if (const auto found = tables.find(value); found != tables.end()) return found->second;
  if (isNullConstant(value)) return 0;
  if (isAllOnesConstant(value)) return 0xff;
  const unsigned opcode = value.getOpcode();
  if (!ISD::isBitwiseLogicOp(opcode) || depth == Depth) return std::nullopt;
  std::optional<uint8_t> table;
  if (const auto left = tableOf(value.getOperand(0), tables, depth + 1))
    if (const auto right = tableOf(value.getOperand(1), tables, depth + 1))
      table = opcode == ISD::AND ? *left & *right : opcode == ISD::OR ? *left | *right : *left ^ *right;
  return tables[value] = table;
}

/// The rows that can occur: a source may stand twice, or be a function of the others.
uint8_t possibleRows(MatchedOperands operands) {
  uint8_t rows = 0xff;
  for (unsigned source = 0; source < Columns.size(); ++source) {
    Tables others;
    for (unsigned other = 0; other < Columns.size(); ++other)
      if (other != source) others.try_emplace(operands[other].first, Columns[other]);
    if (const auto table = tableOf(operands[source].first, others)) rows &= ~(*table ^ Columns[source]);
  }
  return rows;
}

} // namespace

bool mendTruthTable(SDValue root, MatchedOperands operands, SelectionDAG &dag) {
  if (!ISD::isBitwiseLogicOp(root.getOpcode()) || operands.size() != Columns.size() + 1) return true;
  Tables tables;
  for (unsigned source = 0; source < Columns.size(); ++source)
    tables.try_emplace(operands[source].first, Columns[source]);
  const std::optional<uint8_t> table = tableOf(root, tables);
  if (!table) return false;
  SDValue &chosen = operands.back().first;
  if ((chosen->getAsZExtVal() ^ *table) & possibleRows(operands))
    chosen = dag.getTargetConstant(*table, SDLoc(root), chosen.getValueType());
  return true;
}

} // namespace regwave::repairs
