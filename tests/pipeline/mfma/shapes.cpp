#include "tests/pipeline/mfma/shapes.h"

#include "target/code_object.h"

#include <sstream>

namespace regwave::testing {
namespace {

using std::to_string;

constexpr unsigned WaveSize = 64;

/// The lines once for each number, which stands in for "$N".
std::string repeated(unsigned first, unsigned end, const std::string &lines) {
  std::string text;
  for (unsigned i = first; i < end; ++i) text += replaced(lines, "$N", to_string(i)) + "\n";
  return text;
}

std::string multiply(const Shape &shape, const std::string &a, const std::string &b, const std::string &addend) {
  return "call $T @llvm.amdgcn." + std::string(shape.instruction.intrinsic) + "(<4 x half> " + a + ", $B " + b +
         ", $T " + addend + (shape.instruction.isSparse() ? ", i32 u0x4444" : ", i32 0") + ", i32 0, i32 0)\n";
}

std::string loopBody(const Shape &shape) {
  const std::string address = "%p$N = getelementptr <8 x half>, $P %p, i32 $N\n";
  std::string text = repeated(0, 4, address + "%x$N = load <4 x half>, $P %p$N") +
                     repeated(4, shape.factors(), address + "%x$N = load $B, $P %p$N") + shape.inLoop + "\n";
  const bool scales = shape.loop == Loop::Flash;
  if (shape.loop == Loop::Call) text += "call void @callee()\n";
  if (scales)
    text += "%scores = " + multiply(shape, "%x0", "%x4", "zeroinitializer") + R"(
        %peak = call float @llvm.vector.reduce.fmax($T %scores)
        %first = insertelement $T poison, float %peak, i32 0
        %scale = shufflevector $T %first, $T poison, <$W x i32> zeroinitializer
        %four = shufflevector $T %scores, $T poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
        %weights = fptrunc <4 x float> %four to <4 x half>
        )";
  for (unsigned i = 0; i < shape.accumulators(); ++i)
    text += repeated(i, i + 1,
                     std::string(scales ? "%scaled$N = fmul $T %old$N, %scale\n" : "") + "%new$N = " +
                         multiply(shape, scales && i % 4 == 0 ? "%weights" : "%x" + to_string(i % 4),
                                  "%x" + to_string(4 + i / 4), scales ? "%scaled$N" : "%old$N"));
  return text;
}

std::string assemble(const std::string &assembly) {
  TemporaryDirectory folder;
  writeFile(folder / "k.s", assembly);
  mustRun({llvmTool("llvm-mc"),
           {"-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", folder / "k.s", "-o", folder / "k.o"}});
  return linkCodeObject(folder / "k.o");
}

} // namespace

std::string replaced(std::string text, std::string_view from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string Shape::name() const {
  constexpr const char *Names[] = {"gemm", "flash", "call"};
  return Names[static_cast<size_t>(loop)] + to_string(registers) + (instruction.isSparse() ? "_sparse" : "_dense") +
         to_string(instruction.width) + "_bound" + to_string(workgroupSize) + (updatesSums ? "_updating" : "");
}

std::string Shape::ir() const {
  auto each = [&](const std::string &lines) { return repeated(0, accumulators(), lines); };
  std::string text = R"(
      target triple = "amdgcn-amd-amdhsa"
      define amdgpu_kernel void @k($P noalias %factors, $P noalias %sums, i32 %trips) #0 {
      entry:
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %q = getelementptr $T, $P %sums, i32 %lane
        )";
  text += each("%q$N = getelementptr [" + to_string(WaveSize) + " x $T], $P %q, i32 $N");
  if (updatesSums) text += each("%start$N = load $T, $P %q$N");
  text += "br label %loop\nloop:\n%trip = phi i32 [0, %entry], [%next, %loop]\n";
  text += each(std::string("%old$N = phi $T [") + (updatesSums ? "%start$N" : "zeroinitializer") +
               ", %entry], [%new$N, %loop]");
  text += "%at = add i32 %trip, %lane\n%p = getelementptr [" + to_string(Slots) +
          " x <8 x half>], $P %factors, i32 %at\n" + loopBody(*this) + R"(
        %next = add i32 %trip, 1
        %again = icmp slt i32 %next, %trips
        br i1 %again, label %loop, label %exit
      exit:
        )";
  text += each(updatesSums ? "%end$N = fadd $T %new$N, %new$N\nstore $T %end$N, $P %q$N" : "store $T %new$N, $P %q$N");
  text += "ret void\n}\n" + (loop == Loop::Call ? callee : "") +
          "\nattributes #0 = { nounwind \"amdgpu-flat-work-group-size\"=\"1," + to_string(workgroupSize) + "\" " +
          attributes + " }\n";
  text = replaced(replaced(text, "$T", "<$W x float>"), "$W", to_string(instruction.width));
  return replaced(replaced(text, "$P", "ptr addrspace(1)"), "$B", instruction.isSparse() ? "<8 x half>" : "<4 x half>");
}

float Shape::expected(size_t index, float before, unsigned trips) const {
  const unsigned i = index / WaveSize / instruction.width;
  const bool scales = loop == Loop::Flash;
  const float score = instruction.products * factorValue(0) * factorValue(4);
  const float a = scales && i % 4 == 0 ? score : factorValue(i % 4);
  float sum = updatesSums ? before : 0;
  for (unsigned trip = 0; trip < trips; ++trip)
    sum = sum * (scales ? score : 1) + instruction.products * a * factorValue(4 + i / 4);
  return updatesSums ? 2 * sum : sum;
}

ProcessResult compile(std::string_view ir, const Arguments &arguments) {
  TemporaryDirectory folder;
  writeFile(folder / "k.ll", ir);
  return runCaptured(llc(folder / "k.ll", arguments + Arguments{"-verify-machineinstrs"}));
}

std::string assemblyOf(std::string_view ir, const Arguments &arguments) {
  const ProcessResult result = compile(ir, arguments);
  if (result.status != 0) throw std::runtime_error(result.err);
  return result.out;
}

Figures figuresOf(const std::string &assembly) {
  const CodeObject code = readCodeObject(assemble(assembly), "k");
  const Kernel &kernel = *code.findKernel("k");
  Figures figures{kernel.agprs, kernel.scratchBytes, occupancy(*code.gpu, kernel.resources).waves, 0, 0, 0, 0};
  std::istringstream lines(assembly);
  bool isInLoop = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(".LBB") || line.starts_with("; %bb.")) isInLoop = false;
    isInLoop |= line.find("Loop Header") != std::string::npos || line.find("in Loop") != std::string::npos;
    if (line.starts_with("\tv_accvgpr_")) ++figures.copies, figures.copiesInLoops += isInLoop;
    if (line.starts_with("\tv_mfma_") || line.starts_with("\tv_smfmac_"))
      ++(line[line.find(' ') + 1] == 'a' ? figures.onAgprs : figures.onVgprs);
  }
  return figures;
}

} // namespace regwave::testing
