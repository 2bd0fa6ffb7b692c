// Data-parallel primitives: the lane permutations that a vector instruction can apply to its first source.
#include "simulator/isa/vector_operation.h"

namespace regwave::sim {
namespace {

constexpr int None = LanePermutation::None;

int inRow(int lane, int position) { return position >= 0 && position < 16 ? (lane & ~15) + position : None; }

struct Control {
  std::string_view name;
  int (*from)(int lane, int amount);
};

constexpr Control Controls[] = {
    {"quad_perm", [](int lane, int choices) { return (lane & ~3) + (choices >> 3 * (lane % 4) & 3); }},
    {"dpp8", [](int lane, int choices) { return (lane & ~7) + (choices >> 3 * (lane % 8) & 7); }},
    {"row_shl", [](int lane, int n) { return inRow(lane, lane % 16 + n); }},
    {"row_shr", [](int lane, int n) { return inRow(lane, lane % 16 - n); }},
    {"row_ror", [](int lane, int n) { return inRow(lane, (lane - n) & 15); }},
    {"row_newbcast", [](int lane, int n) { return inRow(lane, n); }},
    {"row_share", [](int lane, int n) { return inRow(lane, n); }},
    {"row_xmask", [](int lane, int n) { return lane ^ n; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast", [](int lane, int last) { return lane > last ? (lane & ~last) - 1 : None; }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : None; }},
    {"wave_shr", [](int lane, int) { return lane > 0 ? lane - 1 : None; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
};

} // namespace

std::shared_ptr<const LanePermutation> parseDpp(Syntax &syntax) {
  const auto *control = std::ranges::find_if(Controls, [&](const Control &each) { return syntax.flag(each.name); });
  if (control == std::end(Controls)) return nullptr;

  int amount = 0;
  const std::vector<int64_t> values = syntax.list(control->name);
  for (size_t i = 0; i < values.size(); ++i) amount |= values[i] << 3 * i;
  const int64_t rows = syntax.number("row_mask").value_or(15), banks = syntax.number("bank_mask").value_or(15);

  LanePermutation permutation{.readsInactive = syntax.flag("fi"),
                              .zeroIfMissing = syntax.flag("bound_ctrl") || control->name == "dpp8"};
  for (int lane = 0; lane < static_cast<int>(MaxLanes); ++lane) {
    permutation.from[lane] = control->from(lane, amount);
    permutation.enabled |= static_cast<u64>(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
  }
  return std::make_shared<LanePermutation>(permutation);
}

} // namespace regwave::sim
