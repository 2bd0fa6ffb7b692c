// Exchanges between the waves of the workgroup. A barrier stands between any two accesses that could race.
#include "host/tools/fuzz/expression.h"
#include "host/tools/fuzz/statements.h"

namespace regwave::fuzz {
namespace {

using std::to_string;

/// Rows of LDS, with an element for each work-item. The reference has slots for each row.
class Rows {
public:
  Rows(Builder &builder, unsigned count, unsigned width) : builder(builder), name(builder.program.symbol("lds")) {
    for (unsigned row = 0; row < count; ++row) rows.push_back(builder.newValue(width));
    rowType = "[" + to_string(WorkItems) + " x " + rows[0].type() + "]";
    builder.program.definitions +=
        name + " = internal addrspace(3) global [" + to_string(count) + " x " + rowType + "] poison\n";
  }

  /// To the work-item's own element.
  void write(const Value &row, const Value &value) const {
    builder.emit(addressing() + "store #2, ptr addrspace(3) %.p", builder.newValue(), {row, builder.item, value});
    builder.step([=, rows = rows](State &state) { state.copy({rows[state(row)[0]]}, {value}); });
  }

  /// From the element of any work-item.
  Value read(const Value &row) const {
    const Value from = remainder(builder, builder.pick(), WorkItems), result = builder.newValue(rows[0].width);
    builder.emit(addressing() + "%. = load #., ptr addrspace(3) %.p", result, {row, from});
    builder.step([=, rows = rows](State &state) {
      state.assign(result, [&](unsigned item, unsigned element) {
        return state(rows[state(row)[item]], element)[state(from)[item]];
      });
    });
    return result;
  }

private:
  std::string addressing() const {
    return "%.p = getelementptr inbounds " + rowType + ", ptr addrspace(3) " + name + ", #0, #1\n";
  }

  Builder &builder;
  std::string name, rowType;
  Values rows;
};

/// As `__syncthreads` is, or with fences for LDS alone, or for more than the workgroup.
void barrier(Builder &builder) {
  const unsigned kind = builder.program.below(8);
  const std::string fence = kind == 0 ? R"(fence syncscope("agent") )" : R"(fence syncscope("workgroup") )";
  const std::string tag = kind == 1 ? R"(, !mmra !{!"amdgpu-synchronize-as", !"local"})" : "";
  builder.emit(fence + "release" + tag + "\ncall void @llvm.amdgcn.s.barrier()\n" + fence + "acquire" + tag);
}

} // namespace

void writeLdsExchange(Builder &builder) {
  if (!builder.context.isWhole) return;
  const Rows rows(builder, 1, 1);
  const Value row = builder.program.constant(0);
  rows.write(row, builder.pick());
  barrier(builder);
  builder.keep(rows.read(row));
  barrier(builder);
}

/// Each trip reads what the trip before wrote. With two rows it needs one barrier, at its start or its end.
void writeLdsLoop(Builder &builder) {
  if (!builder.context.isWhole || builder.context.loopDepth > 1) return;
  Program &program = builder.program;
  const unsigned count = program.oneOf({1, 2, 2, 2}), width = program.oneOf({1, 1, 2, 4});
  const Rows rows(builder, count, width);
  const bool waitsFirst = program.oneIn(2);
  rows.write(program.constant(0), width == 1 ? builder.pick() : load(builder, builder.pick(), width));
  if (!waitsFirst || !program.oneIn(3)) barrier(builder);

  Loop loop = shortLoop(builder, /*isInvariant=*/true);
  loop.carried = {program.constant(0)};
  const Value last = repeat(builder, loop, [&](const Value &, const Values &carried) {
    if (waitsFirst) barrier(builder);
    Value value = rows.read(carried[0]);
    if (program.oneIn(2)) builder.keep(value);
    if (program.oneIn(3)) builder.writeStatements(2);
    value = add(builder, value, program.oneIn(3) ? load(builder, builder.pick(), width) : builder.pickLike(value));
    if (count == 1) barrier(builder);
    const Value next = apply(builder, "xor", carried[0], count - 1);
    rows.write(next, value);
    if (program.oneIn(4)) builder.writeStatements(1);
    if (!waitsFirst) barrier(builder);
    return Values{next};
  })[0];
  if (waitsFirst) barrier(builder);
  builder.keep(rows.read(last));
  if (builder.context.loopDepth > 0) barrier(builder);
}

} // namespace regwave::fuzz
