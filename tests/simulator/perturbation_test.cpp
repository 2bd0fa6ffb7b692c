// Approximate instructions under a seed. The true values come from the C library, in extended precision.
#include "tests/simulator/fixture.h"

#include <cmath>
#include <random>

namespace regwave::testing {
namespace {

using Real = long double;

const std::pair<std::string, Real (*)(Real)> Functions[] = {
    {"rcp", [](Real a) { return 1 / a; }},
    {"rsq", [](Real a) { return 1 / std::sqrt(a); }},
    {"sqrt", [](Real a) { return std::sqrt(a); }},
    {"exp", [](Real a) { return std::exp2(a); }},
    {"log", [](Real a) { return std::log2(a); }},
    {"sin", [](Real a) { return std::sin(2 * M_PIl * a); }},
    {"cos", [](Real a) { return std::cos(2 * M_PIl * a); }},
};

/// An instruction from v[0:1] or s0 to v[2:3].
template <class T> class Probe {
public:
  Probe(const std::string &lines, const Target &target = {}) : bench(lines, target) {}

  T operator()(T input, u64 seed) {
    bench.launch.perturbation = seed;
    bench.setLane(0, 5, toBits(input), true), bench.s(0) = toBits(input);
    bench.rewind(), bench.runNextCase();
    return fromBits<T>(bench.pairAt(2, 5));
  }

private:
  Bench bench;
};

/// `bound` is in ULP. Some result must come near it, and each must repeat.
template <class T>
void expectWithin(const std::string &lines, const Target &target, Real (*function)(Real), Real bound, Real reached) {
  constexpr int MantissaBits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  SCOPED_TRACE(lines + " on " + target.gpu);
  Probe<T> probe(lines, target);
  std::mt19937 random(1);
  Real worst = 0;
  for (u64 seed = 1; seed < 1000; ++seed) {
    const T input = std::uniform_real_distribution(0.02, 0.24)(random);
    const Real truth = function(static_cast<double>(input)), result = static_cast<double>(probe(input, seed));
    worst = std::max(worst, std::abs(result - truth) / std::ldexp(Real{1}, std::ilogb(truth) - MantissaBits));
    ASSERT_EQ(static_cast<double>(probe(input, seed)), result);
  }
  EXPECT_LE(worst, bound);
  EXPECT_GT(worst, reached);
}

TEST(Perturbation, UsesTheErrorThatTheManualsAllowAndNoMore) {
  for (const auto &[name, function] : Functions) {
    expectWithin<f32>("v_" + name + "_f32 v2, v0", {}, function, 1, 0.95);
    expectWithin<f16>("v_" + name + "_f16 v2, v0", {}, function, 1, 0.95);
    expectWithin<f16>("v_" + name + "_f16 v2, v0", {"gfx90a"}, function, 0.51, 0.5);
  }
  for (const auto &[name, function] : std::span(Functions).first(3))
    expectWithin<f64>("v_" + name + "_f64 v[2:3], v[0:1]", {}, function, 0x1p29, 0x1.fp28);
  expectWithin<f32>("v_s_rcp_f32 s2, s0\nv_mov_b32 v2, s2", {"gfx1201"}, Functions[0].second, 1, 0.95);
  expectWithin<f32>("v_rcp_iflag_f32 v2, -v0", {"gfx1100"}, [](Real a) { return -1 / a; }, 1, 0.95);
}

TEST(Perturbation, LeavesExactResultsAlone) {
  constexpr f32 Infinity = std::numeric_limits<f32>::infinity();
  const std::tuple<std::string, f32, f32> examples[] = {
      {"rcp", -2, -0.5}, {"rcp", 1, 1},    {"rcp", 0, Infinity}, {"rcp", Infinity, 0}, {"rsq", 4, 0.5},
      {"sqrt", 9, 3},    {"exp", -0.0, 1}, {"exp", 5, 32},       {"log", 1, 0},        {"log", 8, 3},
      {"sin", 0.25, 1},  {"cos", 0.25, 0}, {"cos", -0.0, 1},     {"rcp", 0x1p127, 0}};
  for (const auto &[name, input, result] : examples) {
    Probe<f32> probe("v_" + name + "_f32 v2, v0");
    for (u64 seed = 0; seed < 20; ++seed) EXPECT_EQ(probe(input, seed), result) << name << " of " << input;
  }
  Probe<f64> root("v_rsq_f64 v[2:3], v[0:1]");
  for (u64 seed = 0; seed < 20; ++seed) EXPECT_EQ(root(4, seed), 0.5);
}

TEST(Perturbation, KeepsTheReciprocalsOnWhichDivisionRelies) {
  Probe<f32> probe("v_rcp_iflag_f32 v2, v0");
  // With their other neighbours, 1 / 0x1.fffffep0 and an integer division by 24683721 go wrong.
  for (const f32 input : {0x1.fffffep0f, 24683720.0f})
    for (u64 seed = 0; seed < 20; ++seed) EXPECT_EQ(probe(input, seed), 1 / input);
}

} // namespace
} // namespace regwave::testing
