// A differential test. Each expression is compiled from the same IR for the GPU and for the host, and both are run on
// edge values and seeded random ones. This covers the sequences that compilers really emit, such as division.
#include "tests/simulator/fixture.h"

#include "simulator/isa/floats.h"

#include <dlfcn.h>
#include <random>
#include <regex>

namespace regwave::testing {
namespace {

using Expressions = std::vector<std::string>;

// An expression computes %r from %a, %b and %c, all of type T. In it, W is T's width less one, and U is twice as wide.
Expressions integerExpressions(unsigned bits) {
  Expressions all = {
      "%m = mul T %a, %b\n %r = add T %m, %c",
      "%m = add T %a, %b\n %r = add T %m, %c",
      "%m = xor T %a, %b\n %r = add T %m, %c",
      "%m = and T %a, %b\n %r = or T %m, %c",
      "%m = xor T %b, %c\n %n = and T %m, %a\n %r = xor T %n, %c",
      "%m = xor T %a, %b\n %r = xor T %m, splat(-1)",
      "%m = shl T %a, splat(2)\n %r = add T %m, %b",
      "%m = lshr T %a, splat(3)\n %r = and T %m, splat(15)",
      "%m = shl T %a, splat(2)\n %r = ashr T %m, splat(5)",
      "%r = add T %a, splat(-100)",
      "%m = call T @llvm.smin(T %a, T %b)\n %r = call T @llvm.smin(T %m, T %c)",
      "%m = call T @llvm.umax(T %a, T %b)\n %r = call T @llvm.umax(T %m, T %c)",
      "%m = call T @llvm.smax(T %a, T splat(-7))\n %r = call T @llvm.smin(T %m, T splat(50))",
      "%r = call T @llvm.fshl(T %a, T %b, T %c)",
      "%r = call T @llvm.fshr(T %a, T %b, T %c)",
  };
  for (std::string op : {"add", "sub", "mul", "and", "or", "xor"}) all.push_back("%r = " + op + " T %a, %b");
  for (std::string op : {"shl", "lshr", "ashr"}) all.push_back("%n = and T %b, splat(W)\n %r = " + op + " T %a, %n");
  for (std::string op : {"udiv", "urem", "sdiv", "srem"})
    all.push_back("%h = ashr T %a, splat(1)\n %d = or T %b, splat(1)\n %r = " + op + " T %h, %d");
  for (std::string name : {"smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
    all.push_back("%r = call T @llvm." + name + "(T %a, T %b)");
  for (std::string name : {"ctpop", "bitreverse"}) all.push_back("%r = call T @llvm." + name + "(T %a)");
  for (std::string name : {"ctlz", "cttz", "abs"}) all.push_back("%r = call T @llvm." + name + "(T %a, i1 false)");
  for (std::string test : {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"})
    all.push_back("%p = icmp " + test + " T %a, %b\n %r = select P %p, T %c, T %a");
  if (bits == 64) return all; // LLVM 22's GlobalISel crashes on the 128-bit product.
  for (std::string extend : {"zext", "sext"})
    all.push_back(std::regex_replace("%x = E T %a to U\n %y = E T %b to U\n %m = mul U %x, %y\n"
                                     "%n = zext T splat(W) to U\n %h = lshr U %m, %n\n %r = trunc U %h to T",
                                     std::regex("E"), extend));
  return all;
}

// Here U is the integer type as wide as T. Operands are quiet, because IR leaves signalling NaNs to the target.
Expressions floatExpressions() {
  Expressions all = {
      "%r = call T @llvm.fma(T %a, T %b, T %c)",
      "%n = fneg T %a\n %m = call T @llvm.fabs(T %b)\n %r = call T @llvm.fma(T %n, T %m, T %c)",
      "%r = call T @llvm.fma(T %a, T splat(-4.0), T splat(0.5))",
      "%r = call T @llvm.fma(T %a, T splat(3.0), T %c)",
      "%r = call T @llvm.copysign(T %a, T splat(-1.0))",
      "%m = call T @llvm.maxnum(T %a, T splat(0.25))\n %r = call T @llvm.minnum(T %m, T splat(3.0))",
      "%i = bitcast T %a to U\n %r = sitofp U %i to T",
      "%i = bitcast T %a to U\n %r = uitofp U %i to T",
      "%i = call U @llvm.fptosi.sat(T %a)\n %r = sitofp U %i to T",
      "%i = call U @llvm.fptoui.sat(T %a)\n %r = uitofp U %i to T",
      "%p = call P @llvm.is.fpclass(T %a, i32 342)\n %r = select P %p, T %b, T %c",
      "%p = call P @llvm.is.fpclass(T %a, i32 680)\n %r = select P %p, T %b, T %c",
  };
  for (std::string op : {"fadd", "fsub", "fmul", "fdiv"}) all.push_back("%r = " + op + " T %a, %b");
  for (std::string name : {"sqrt", "floor", "ceil", "trunc", "rint", "round"})
    all.push_back("%r = call T @llvm." + name + "(T %a)");
  for (std::string name : {"minimum", "maximum"}) all.push_back("%r = call T @llvm." + name + "(T %a, T %b)");
  for (std::string test :
       {"oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "ule", "ugt", "uge"})
    all.push_back("%p = fcmp " + test + " T %a, %b\n %r = select P %p, T %c, T %a");
  return all;
}

struct Type {
  std::string element;
  unsigned bits, count;

  bool isFloat() const { return element[0] != 'i'; }
  std::string spell(const std::string &name) const {
    return count == 1 ? name : "<" + std::to_string(count) + " x " + name + ">";
  }
};

std::string instantiate(std::string text, const Type &type) {
  const std::string other = "i" + std::to_string(type.isFloat() ? type.bits : 2 * type.bits);
  const std::pair<const char *, std::string> substitutions[] = {
      {R"(\bW\b)", std::to_string(type.bits - 1)},
      {R"(splat\((.*?)\))", type.count == 1 ? "$1" : "splat (" + type.element + " $1)"},
      {R"(\bT\b)", type.spell(type.element)},
      {R"(\bU\b)", type.spell(other)},
      {R"(\bP\b)", type.spell("i1")}};
  for (const auto &[from, to] : substitutions) text = std::regex_replace(text, std::regex(from), to);
  return text;
}

/// Item i reads three 8-byte slots and writes one for each expression. `index` computes %i.
std::string programOf(const Expressions &expressions, const Type &type, const std::string &header,
                      const std::string &space, const std::string &index) {
  std::string text = header + "(ptr " + space + " noalias %out, ptr " + space + " noalias %in, i32 %given) {\n" + index;
  for (int source = 0; source < 3; ++source) {
    const std::string name(1, static_cast<char>('a' + source));
    text += "\n%" + name + ".at = getelementptr [3 x i64], ptr " + space + " %in, i32 %i, i32 " +
            std::to_string(source) + "\n%" + name + " = load T, ptr " + space + " %" + name + ".at, align 8";
  }
  const std::regex local(R"(%([dhimnprxy]|at)\b)");
  for (size_t n = 0; n < expressions.size(); ++n) {
    const std::string body = expressions[n] + "\n%at = getelementptr [" + std::to_string(expressions.size()) +
                             " x i64], ptr " + space + " %out, i32 ITEM, i32 " + std::to_string(n) +
                             "\nstore T %r, ptr " + space + " %at, align 8";
    text += "\n" + std::regex_replace(body, local, "%$1." + std::to_string(n));
  }
  return instantiate(std::regex_replace(text, std::regex("ITEM"), "%i") + "\nret void\n}\n", type);
}

std::vector<u64> edgeValues(const Type &type) {
  const u64 sign = u64{1} << (type.bits - 1), all = sign | (sign - 1);
  if (!type.isFloat()) return {0, 1, 2, 31, 32, 0xff & all, 0x800000 & all, sign - 1, sign, sign + 1, all - 1, all};
  const unsigned mantissa = type.bits == 16 ? 10 : type.bits == 32 ? 23 : 52;
  const u64 normal = u64{1} << mantissa, infinity = sign - normal, one = (sign >> 1) - normal;
  std::vector<u64> values = {0,
                             1,
                             normal - 1,
                             normal,
                             one - normal,
                             one,
                             one + 1,
                             one + normal / 2,
                             infinity - normal,
                             infinity - 1,
                             infinity,
                             infinity + normal / 2};
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(values[i] | sign);
  return values;
}

bool isNanBits(u64 bits, unsigned width) {
  return width == 16   ? isNan(fromBits<f16>(bits))
         : width == 32 ? isNan(fromBits<f32>(bits))
                       : isNan(fromBits<f64>(bits));
}

/// Every pair of edge values, and then random bits.
void fillInputs(std::span<u64> in, const Type &type) {
  std::mt19937_64 random(type.bits);
  const std::vector<u64> edges = edgeValues(type);
  for (size_t slot = 0; slot < in.size(); ++slot)
    for (unsigned part = 0; part < type.count; ++part) {
      const size_t item = slot / 3 + part, pick = slot % 3 == 0 ? item : slot % 3 == 1 ? item / edges.size() : random();
      u64 value = item < edges.size() * edges.size() ? edges[pick % edges.size()] : random() >> (64 - type.bits);
      if (type.isFloat() && isNanBits(value, type.bits)) value = edges.back();
      in[slot] |= value << part * type.bits;
    }
}

class HostReference {
public:
  HostReference(const Expressions &expressions, const Type &type) {
    writeFile(folder / "host.ll", programOf(expressions, type, "define void @k", "", "%i = add i32 %given, 0"));
    mustRun(
        {llvmTool("clang"), {"-O0", "-w", "-shared", "-fPIC", folder / "host.ll", "-lm", "-o", folder / "host.so"}});
    library = dlopen((folder / "host.so").c_str(), RTLD_NOW);
    if (!library) throw std::runtime_error(dlerror());
    compute = reinterpret_cast<decltype(compute)>(dlsym(library, "k"));
  }
  ~HostReference() { dlclose(library); }

  void (*compute)(u64 *out, const u64 *in, int item);

private:
  TemporaryDirectory folder;
  void *library;
};

constexpr unsigned Items = 2048;

struct Trial {
  Type type;
  Expressions expressions = type.isFloat() ? floatExpressions() : integerExpressions(type.bits);
  std::vector<u64> in = std::vector<u64>(3 * Items), expected = std::vector<u64>(Items * expressions.size());

  /// Reports the first difference of each expression.
  void compare(std::span<const u64> out) const {
    if (std::ranges::equal(out, expected)) return;
    std::vector<bool> reported(expressions.size());
    for (size_t slot = 0; slot < out.size(); ++slot)
      for (unsigned part = 0; part < type.count && out[slot] != expected[slot]; ++part) {
        const size_t item = slot / expressions.size(), which = slot % expressions.size();
        auto partOf = [&](u64 bits) { return bitField(bits, part * type.bits, type.bits); };
        const u64 got = partOf(out[slot]), want = partOf(expected[slot]);
        if (got == want || reported[which]) continue;
        if (type.isFloat() && isNanBits(got, type.bits) && isNanBits(want, type.bits)) continue;
        reported[which] = true;
        ADD_FAILURE() << expressions[which] << std::hex << "\na=" << partOf(in[3 * item])
                      << " b=" << partOf(in[3 * item + 1]) << " c=" << partOf(in[3 * item + 2]) << ": got " << got
                      << ", want " << want;
      }
  }

  void run(const std::string &ir, const Target &target, bool globalIsel, unsigned itemsPerWorkgroup) const {
    SCOPED_TRACE(target.name() + (globalIsel ? ", GlobalISel" : "") + (itemsPerWorkgroup == 1 ? ", uniform" : ""));
    std::vector<std::string> arguments = target.llcArguments();
    // With true 16-bit registers, LLVM 22's GlobalISel crashes on some of these vectors and miscompiles others.
    if (globalIsel) arguments.insert(arguments.end(), {"-global-isel", "-global-isel-abort=0", "-mattr=-real-true16"});
    Device device(compileIr(ir, arguments));
    const std::span deviceIn = device.buffer<u64>(in.size()), out = device.buffer<u64>(expected.size());
    std::ranges::copy(in, deviceIn.begin());
    device.run(
        device.launchOf({Items / itemsPerWorkgroup, 1, 1}, {itemsPerWorkgroup, 1, 1}, {out.data(), deviceIn.data()}));
    compare(out);
  }
};

class CompiledExpressions : public ::testing::TestWithParam<Type> {};

TEST_P(CompiledExpressions, AgreeWithTheHost) {
  Trial trial{GetParam()};
  fillInputs(trial.in, trial.type);
  const HostReference host(trial.expressions, trial.type);
  for (unsigned item = 0; item < Items; ++item) host.compute(trial.expected.data(), trial.in.data(), item);

  // One item for each workgroup makes every value uniform, which brings out the scalar instructions.
  for (const unsigned itemsPerWorkgroup : {64, 1}) {
    const std::string index = itemsPerWorkgroup == 1
                                  ? "%i = call i32 @llvm.amdgcn.workgroup.id.x()"
                                  : "%g = call i32 @llvm.amdgcn.workgroup.id.x()\n%s = shl i32 %g, 6\n"
                                    "%l = call i32 @llvm.amdgcn.workitem.id.x()\n%i = add i32 %s, %l";
    const std::string ir =
        programOf(trial.expressions, trial.type, "define amdgpu_kernel void @k", "addrspace(1)", index);
    for (const Target &target : everyTarget)
      for (const bool globalIsel : {false, true}) trial.run(ir, target, globalIsel, itemsPerWorkgroup);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, CompiledExpressions,
                         ::testing::Values(Type{"i8", 8, 4}, Type{"i16", 16, 1}, Type{"i16", 16, 2}, Type{"i32", 32, 1},
                                           Type{"i64", 64, 1}, Type{"half", 16, 1}, Type{"half", 16, 2},
                                           Type{"float", 32, 1}, Type{"float", 32, 2}, Type{"double", 64, 1}),
                         [](const auto &test) { return test.param.element + "x" + std::to_string(test.param.count); });

} // namespace
} // namespace regwave::testing
