// Each way of moving an accumulator, run on the simulator.
#include "tests/pipeline/mfma/shapes.h"
#include "tests/simulator/fixture.h"

#include <numeric>

namespace regwave::testing {
namespace {

using enum Loop;

/// Overwrites every vector register that a callee may, of the first 64 in each bank. Being weak, it is compiled for
/// as if it were unknown.
std::string ruthlessCallee() {
  std::string code, clobbers;
  for (unsigned i = 0; i < 56; ++i) {
    const std::string n = std::to_string(i);
    if (i < 40 || i >= 48) code += "v_mov_b32 v" + n + ", -1\\0A", clobbers += ",~{v" + n + "}";
    if (i < 32) code += "v_accvgpr_write_b32 a" + n + ", -1\\0A", clobbers += ",~{a" + n + "}";
  }
  return "define weak hidden void @callee() { call void asm sideeffect \"" + code + "\", \"" + clobbers.substr(1) +
         "\"()\n ret void }";
}

void expectRightSums(Shape shape, const Arguments &arguments) {
  constexpr unsigned Trips = 2, WaveSize = 64;
  SCOPED_TRACE(shape.name() + " " + ::testing::PrintToString(arguments));
  shape.updatesSums = true;
  shape.callee = ruthlessCallee();
  TemporaryDirectory folder;
  writeFile(folder / "k.ll", shape.ir());
  mustRun({builtPath("bin/regwave-llc"), arguments + Arguments{"-mcpu=gfx942", "-verify-machineinstrs", "-filetype=obj",
                                                               folder / "k.ll", "-o", folder / "k.o"}});
  Device device(linkCodeObject(folder / "k.o"));

  const auto factors = device.buffer<_Float16>((WaveSize + Trips) * Shape::Slots * Shape::HalvesPerSlot);
  for (size_t i = 0; i < factors.size(); ++i) factors[i] = Shape::factorValue(i / Shape::HalvesPerSlot % Shape::Slots);
  const auto sums = device.buffer<float>(shape.registers * WaveSize);
  std::iota(sums.begin(), sums.end(), 0);
  device.run(device.launchOf({1, 1, 1}, {WaveSize, 1, 1},
                             {factors.data(), sums.data(), reinterpret_cast<const void *>(uintptr_t{Trips})}));
  for (size_t i = 0; i < sums.size(); ++i) ASSERT_EQ(sums[i], shape.expected(i, i, Trips)) << "element " << i;
}

TEST(MfmaResults, AreRightWhenTheVgprsOverflow) {
  for (const Shape &shape : {Shape{Gemm, 320}, {Gemm, 288, Sparse16}, {Flash, 272}, {Flash, 256, Sparse4}})
    expectRightSums(shape, {});
}

TEST(MfmaResults, AreRightAcrossCalls) {
  for (const Shape &shape : {Shape{Call, 64}, {Call, 256}, {Call, 64, Dense32, 1024}}) expectRightSums(shape, {});
  expectRightSums({Call, 64}, {"-regwave-mfma-form=vgpr"});
}

TEST(MfmaResults, AreRightInEachFormAtEachLevel) {
  for (const char *form : {"-regwave-mfma-form=vgpr", "-regwave-mfma-form=agpr"})
    for (const char *level : {"-O0", "-O1", "-O3"})
      for (const MatrixInstruction &instruction : {Dense16, Sparse4})
        expectRightSums({Flash, 32, instruction}, {form, level});
}

TEST(MfmaResults, AreRightWithEachAllocator) {
  for (const std::string &allocators : allocatorOptions()) {
    expectRightSums({Flash, 32}, {allocators, "-O0", "-regwave-mfma-form=agpr"});
    expectRightSums({Call, 64, Dense16, 1024}, {allocators});
  }
  for (const char *allocator : {"-vgpr-regalloc-npm=greedy", "-vgpr-regalloc-npm=fast", "-vgpr-regalloc=basic"})
    expectRightSums({Flash, 256}, {allocator});
}

TEST(MfmaResults, AreRightWhenInlineAsmReadsAnAccumulatorInAgprs) {
  for (const Loop loop : {Gemm, Flash})
    expectRightSums({.loop = loop, .registers = 32, .inLoop = R"(call void asm sideeffect "", "a"($T %old1))"}, {});
}

TEST(MfmaResults, AreRightWithGlobalIsel) {
  expectRightSums({Gemm, 288}, {"-global-isel"});
  expectRightSums({Gemm, 32, Sparse16}, {"-global-isel", "-regwave-mfma-form=agpr"});
}

} // namespace
} // namespace regwave::testing
