// A differential test on random C expressions. clang compiles each program for the host and for a GPU, and the results
// must be the same to the bit, but for the payloads of NaNs. REGWAVE_SEEDS=FIRST-LAST runs other programs than the
// usual eight.
#include "tests/simulator/fixture.h"

#include <dlfcn.h>
#include <random>

namespace regwave::testing {
namespace {

constexpr unsigned Expressions = 20, Items = 256, Inputs = 4, Depth = 3;

struct CType {
  std::string name, asUnsigned;
  unsigned bits;

  bool isFloat() const { return name[0] == 'f'; }
};

const CType Types[] = {{"i8", "u8", 8},    {"u8", "u8", 8},    {"i16", "u16", 16}, {"u16", "u16", 16},
                       {"i32", "u32", 32}, {"u32", "u32", 32}, {"i64", "u64", 64}, {"u64", "u64", 64},
                       {"f16", "u16", 16}, {"f32", "u32", 32}, {"f64", "u64", 64}};

// a, b and c are expressions of type T, which has W bits and the unsigned form U. k is a constant below W, and p a
// comparison. None has undefined behaviour under -fwrapv, and none shows the sign of a NaN or picks between zeros.
const std::vector<std::string> AnyForms = {"a + b",     "a - b", "a * b",         "-a",
                                           "p ? a : b", "p",     "a < b ? a : b", "(T)(a * b) + c"};
const std::vector<std::string> IntegerForms = {"a & b",
                                               "a | b",
                                               "a ^ b",
                                               "~a",
                                               "!a",
                                               "a + b + c",
                                               "(a & b) | (~a & c)",
                                               "(U)a << (b & (W - 1))",
                                               "a >> (b & (W - 1))",
                                               "((U)a << k) + b",
                                               "a >> k",
                                               "(a >> k) & 15",
                                               "b == 0 || b == (T)-1 ? a : a / b",
                                               "b == 0 || b == (T)-1 ? a : a % b",
                                               "a / (T)(k + 3)",
                                               "a % (T)(k + 3)",
                                               "(i64)a * b >> 32",
                                               "(a & 0xffffff) * (b & 0xffffff)",
                                               "a > b ? a - b : b - a",
                                               "EACH(min)(a, b)",
                                               "EACH(max)((T)EACH(min)(a, b), c)",
                                               "EACH(add_sat)(a, b)",
                                               "EACH(sub_sat)(a, b)",
                                               "EACH(bitreverse)(a)",
                                               "EACH(fshl)(a, b, c)",
                                               "EACH(fshr)(a, a, b)",
                                               "__builtin_popcountg((U)a)",
                                               "__builtin_clzg((U)a, (int)W)",
                                               "__builtin_ctzg((U)a, -1)",
                                               "__builtin_bswap64(a) >> (64 - W)",
                                               "__builtin_add_overflow(a, b, &c) + c",
                                               "__builtin_sub_overflow(a, b, &c) ? a : c"};
const std::vector<std::string> FloatForms = {"a / b",
                                             "1 / a",
                                             "EACH(sqrt)(a)",
                                             "EACH(abs)(a)",
                                             "EACH(floor)(a)",
                                             "EACH(ceil)(a)",
                                             "EACH(trunc)(a)",
                                             "EACH(rint)(a)",
                                             "EACH(round)(a)",
                                             "EACH(minnum)(a, b) + 0",
                                             "EACH(maxnum)(a, b) + 0",
                                             "EACH(minimum)(a, b)",
                                             "EACH(maximum)(a, b)",
                                             "b != b ? a : EACH(copysign)(a, b)",
                                             "W == 64 ? __builtin_fma(a, b, c) : __builtin_fmaf(a, b, c)",
                                             "W == 64 ? __builtin_ldexp(a, 3 * k - W) : __builtin_ldexpf(a, 3 * k - W)",
                                             "__builtin_isnormal(a) ? b : c",
                                             "__builtin_isinf(a) ? b : a"};

constexpr const char *Constants[] = {"1", "-1", "2", "0.5", "4", "100", "7"};
constexpr const char *Comparisons[] = {" < ", " <= ", " == ", " != ", " > ", " >= "};

const std::string Prelude = R"(
typedef signed char i8; typedef unsigned char u8; typedef short i16; typedef unsigned short u16;
typedef int i32; typedef unsigned u32; typedef long i64; typedef unsigned long u64;
typedef _Float16 f16; typedef float f32; typedef double f64;
#define EACH(name) __builtin_elementwise_##name
#define READ(T, U, bits) ({ T value = __builtin_bit_cast(T, (U)(bits)); value != value ? (T)__builtin_nan("") : value; })
#define WRITE(T, U, expression) ({ T value = expression; value != value ? 1 : __builtin_bit_cast(U, value); })
#ifdef __AMDGPU__
__attribute__((amdgpu_kernel)) void k(u64 *restrict out, const u64 *restrict in) {
  const u32 group = __builtin_amdgcn_workgroup_id_x(), item = 64 * group + __builtin_amdgcn_workitem_id_x();
#else
void k(u64 *out, const u64 *in, u32 item) {
  const u32 group = item / 64;
#endif
)";

class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  /// One of every few is the same for a whole wave, which brings out the scalar instructions.
  std::string statement(unsigned index) {
    const CType &type = pick(Types);
    isUniform = random() % 4 == 0;
    return "out[item * " + std::to_string(Expressions) + " + " + std::to_string(index) + "] = WRITE(" + type.name +
           ", " + type.asUnsigned + ", " + expression(type, Depth) + ");\n";
  }

  /// Bits that are an edge, or a moderate number, when read as one of the types.
  u64 input() {
    const unsigned bits = 8 << random() % 4;
    const u64 top = u64{1} << (bits - 1), noise = random();
    const u64 choices[] = {noise, noise >> random() % 64, top + noise % 3 - 1, noise % 3 - 1,
                           top / 2 + (noise >> (68 - bits)) - top / 16};
    return pick(choices) ^ (random() % 4 ? 0 : top);
  }

private:
  template <class Range> auto pick(const Range &range) -> decltype(range[0]) {
    return range[random() % std::size(range)];
  }

  std::string leaf(const CType &type) {
    if (random() % 6 == 0) return "(" + type.name + ")" + pick(Constants);
    return "READ(" + type.name + ", " + type.asUnsigned + ", in[" +
           (isUniform || random() % 5 == 0 ? "group" : "item") + " * " + std::to_string(Inputs) + " + " +
           std::to_string(random() % Inputs) + "])";
  }

  std::string cast(const CType &type, unsigned depth) {
    const CType &from = pick(Types);
    const std::string value = expression(from, depth);
    if (!from.isFloat() || type.isFloat()) return "(" + type.name + ")" + value;
    const std::string end = "0x1p" + std::to_string(type.bits - (type.name[0] == 'i'));
    return "({ " + from.name + " a = " + value + "; (" + type.name + ")(a < " + end + " && a > -" +
           (type.name[0] == 'i' ? end : "1") + " ? a : 0); })";
  }

  std::string comparison(unsigned depth) {
    const CType &type = pick(Types);
    std::string text = (random() % 3 ? "(" : "!(") + expression(type, depth);
    text += pick(Comparisons);
    return text + expression(type, depth) + ")";
  }

  std::string expression(const CType &type, unsigned depth) {
    if (depth == 0 || (depth < Depth && random() % 4 == 0)) return leaf(type);
    if (random() % 4 == 0) return cast(type, depth - 1);
    const std::string &form = pick(random() % 3 == 0 ? AnyForms : type.isFloat() ? FloatForms : IntegerForms);
    auto uses = [&](char name) {
      for (size_t at = 0; at < form.size(); ++at)
        if (form[at] == name && (at == 0 || !std::isalpha(form[at - 1])) && !std::isalpha(form[at + 1])) return true;
      return false;
    };
    std::string text = "({ typedef " + type.name + " T; typedef " + type.asUnsigned +
                       " U; enum { W = " + std::to_string(type.bits) + ", k = " + std::to_string(random() % type.bits) +
                       " }; ";
    for (char name : {'a', 'b', 'c'})
      if (uses(name)) text += std::string("T ") + name + " = " + expression(type, depth - 1) + "; ";
    if (uses('p')) text += "int p = " + comparison(depth - 1) + "; ";
    return text + "(T)(" + form + "); })";
  }

  std::mt19937_64 random;
  bool isUniform = false;
};

class RandomProgram {
public:
  explicit RandomProgram(unsigned seed) : in(Items * Inputs), expected(Items * Expressions) {
    Generator generator(seed);
    std::string source = Prelude;
    for (unsigned i = 0; i < Expressions; ++i) source += statements.emplace_back(generator.statement(i));
    writeFile(folder / "k.c", source + "}\n");
    std::ranges::generate(in, [&] { return generator.input(); });

    compile({"-O0", "-shared", "-fPIC", "-lm", "-o", folder / "host.so"});
    void *library = dlopen((folder / "host.so").c_str(), RTLD_NOW);
    if (!library) throw std::runtime_error(dlerror());
    const auto compute = reinterpret_cast<void (*)(u64 *, const u64 *, u32)>(dlsym(library, "k"));
    for (unsigned item = 0; item < Items; ++item) compute(expected.data(), in.data(), item);
    dlclose(library);
  }

  void check(const Target &target, unsigned level, bool globalIsel) const {
    std::vector<std::string> arguments = {"--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=" + target.gpu,
                                          "-O" + std::to_string(level), "-o",        folder / "gpu.so"};
    if (target.waveSize == 64) arguments.emplace_back("-mwavefrontsize64");
    // docs/llvm-faults.md lists the faults of GlobalISel with true 16-bit registers.
    if (globalIsel)
      arguments.insert(arguments.end(), {"-mllvm", "-global-isel", "-mllvm", "-global-isel-abort=0", "-Xclang",
                                         "-target-feature", "-Xclang", "-real-true16"});
    compile(arguments);
    Device device(readFile(folder / "gpu.so"));
    const std::span deviceIn = device.buffer<u64>(in.size()), out = device.buffer<u64>(expected.size());
    std::ranges::copy(in, deviceIn.begin());
    for (const Translate translate : {Translate::Never, Translate::Always}) {
      // Translating the long, plain code of -O0 takes a while and shows little.
      if (translate == Translate::Always && level == 0) continue;
      std::ranges::fill(out, 0);
      device.run(device.launchOf({Items / 64, 1, 1}, {64, 1, 1}, {out.data(), deviceIn.data()}),
                 {.threads = 1, .translate = translate});
      const size_t slot = std::ranges::mismatch(out, expected).in1 - out.begin();
      ASSERT_EQ(slot, out.size()) << statements[slot % Expressions] << "gives item " << slot / Expressions << std::hex
                                  << " 0x" << out[slot] << ", not 0x" << expected[slot]
                                  << (translate == Translate::Always ? ", translated" : "");
    }
  }

private:
  void compile(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {folder / "k.c", "-w", "-fwrapv", "-ffp-contract=off", "-fno-math-errno"});
    mustRun({llvmTool("clang"), arguments});
  }

  TemporaryDirectory folder;
  std::vector<std::string> statements;
  std::vector<u64> in, expected;
};

class RandomC : public ::testing::TestWithParam<unsigned> {};

TEST_P(RandomC, AgreesWithTheHost) {
  const RandomProgram program(GetParam());
  // Eight seeds in a row take each target through every level and both selectors.
  unsigned choice = GetParam();
  for (const Target &target : everyTarget) {
    const unsigned level = ++choice % 4;
    const bool globalIsel = choice / 4 % 2;
    SCOPED_TRACE(target.name() + " -O" + std::to_string(level) + (globalIsel ? ", GlobalISel" : ""));
    EXPECT_NO_THROW(program.check(target, level, globalIsel));
  }
}

auto seeds() {
  const char *given = std::getenv("REGWAVE_SEEDS");
  const std::string range = given ? given : "0-7";
  return ::testing::Range<unsigned>(std::stoi(range), std::stoi(range.substr(range.find('-') + 1)) + 1);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomC, seeds(), ::testing::PrintToStringParamName());

} // namespace
} // namespace regwave::testing
