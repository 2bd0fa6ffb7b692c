// A sum or difference of more than 64 bits is a chain of nodes, each of which is selected for the scalar or the vector
// unit by itself. Where only the upper words differ by lane, the carry is left in SCC and is read from VCC:
//
//   s_add_u32 s0, s3, s3
//   v_addc_co_u32 v6, vcc, v4, v2, vcc
//
// Such a chain is built again from words whose carries are values, which can pass from one unit to the other.
#include "pipeline/repairs/selection/dag.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool startsChain(const SDNode &node) { return node.getOpcode() == ISD::ADDC || node.getOpcode() == ISD::SUBC; }

/// From the lowest part to the highest.
SmallVector<SDNode *> chainFrom(SDNode &first) {
  SmallVector<SDNode *> chain;
  for (SDNode *part = &first; part; part = part->getGluedUser()) chain.push_back(part);
  return chain;
}

SmallVector<SDValue, 2> wordsOf(SDValue value, SelectionDAG &dag) {
  if (value.getValueType() == MVT::i32) return {value};
  SmallVector<SDValue, 2> words;
  dag.ExtractVectorElements(dag.getBitcast(MVT::v2i32, value), words);
  return words;
}

void rebuild(ArrayRef<SDNode *> chain, SelectionDAG &dag) {
  const bool adds = chain.front()->getOpcode() == ISD::ADDC;
  const SDVTList results = dag.getVTList(MVT::i32, MVT::i1);
  SmallVector<SDValue> before, after;
  SDValue carry;
  for (SDNode *part : chain) {
    const SDLoc place(part);
    SmallVector<SDValue, 2> words = wordsOf(part->getOperand(0), dag);
    for (auto [word, other] : zip_equal(words, wordsOf(part->getOperand(1), dag))) {
      word = carry ? dag.getNode(adds ? ISD::UADDO_CARRY : ISD::USUBO_CARRY, place, results, word, other, carry)
                   : dag.getNode(adds ? ISD::UADDO : ISD::USUBO, place, results, word, other);
      carry = SDValue(word.getNode(), 1);
    }
    before.emplace_back(part, 0);
    after.push_back(words.size() == 1 ? words[0]
                                      : dag.getBitcast(MVT::i64, dag.getBuildVector(MVT::v2i32, place, words)));
  }
  dag.ReplaceAllUsesOfValuesWith(before.data(), after.data(), before.size());
}

} // namespace

void carryBetweenUnits(SelectionDAG &dag) {
  const auto changesUnit = [](SDNode &node) {
    return startsChain(node) && !node.isDivergent() && chainFrom(node).back()->isDivergent();
  };
  while (true) {
    const auto first = find_if(dag.allnodes(), changesUnit);
    if (first == dag.allnodes_end()) return;
    rebuild(chainFrom(*first), dag);
    dag.RemoveDeadNodes();
  }
}

} // namespace regwave::repairs
