#include "pipeline/plan/plan.h"

#include "target/gpu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

#include <set>

using namespace llvm;

namespace regwave {
namespace {

constexpr StringLiteral Format = "regwave-plan";
constexpr unsigned Version = 1;
constexpr size_t MaxBytes = 16 << 20;

struct PlanFile {
  Plan kernels;
  bool isPresent = false;
};

/// LLVM's own reader would take 0128 for octal.
struct Decimal {
  unsigned value = 0;
};

struct AllocatorName {
  Allocator value;

  bool operator==(const AllocatorName &) const = default;
};

struct FeatureName {
  std::string value;
};

/// Maps `field` as a `Shape`, which has one member, `value`.
template <class Shape, class Field> void mapAs(yaml::IO &io, const char *key, std::optional<Field> &field) {
  std::optional<Shape> shaped = field ? std::optional(Shape{*field}) : std::nullopt;
  io.mapOptional(key, shaped);
  if (shaped) field = shaped->value;
}

void mapPasses(yaml::IO &io, std::optional<std::vector<std::string>> &passes) {
  std::optional<std::vector<FeatureName>> names;
  if (passes)
    transform(*passes, std::back_inserter(names.emplace()), [](const auto &name) { return FeatureName{name}; });
  io.mapOptional("passes", names);
  if (names) transform(*names, std::back_inserter(passes.emplace()), [](const auto &name) { return name.value; });
}

std::string mistakeIn(const KernelPlan &kernel) {
  const Choices &choices = kernel.choices;
  const Gpu *gpu = findGpu(kernel.target);
  if (kernel.name.empty()) return "the kernel's name is empty";
  if (!kernel.target.empty() && (!gpu || gpu->name != kernel.target))
    return "unknown target '" + kernel.target + "'; type one such as gfx942, or leave it out for all";
  if (choices.launchBound > Gpu::MaxWorkgroupSize)
    return "launch_bound must be at most " + std::to_string(Gpu::MaxWorkgroupSize);
  const unsigned mostWaves = (gpu ? *gpu : std::ranges::max(allGpus(), {}, &Gpu::maxWavesPerSimd)).maxWavesPerSimd;
  if (choices.occupancy > mostWaves) return "occupancy must be at most " + std::to_string(mostWaves);
  if (choices.mfmaForm && !is_contained({"auto", "vgpr", "agpr"}, *choices.mfmaForm))
    return "unknown mfma_form '" + *choices.mfmaForm + "'; type auto, vgpr or agpr";
  if (choices.mfmaForm && choices.passes && !is_contained(*choices.passes, MfmaFeature))
    return "mfma_form needs mfma among the passes";
  if (choices.scheduler && !is_contained(Schedulers, *choices.scheduler))
    return "unknown scheduler '" + *choices.scheduler + "'; type one of " +
           join(SmallVector<StringRef>(Schedulers.begin(), Schedulers.end()), ", ");
  return "";
}

} // namespace
} // namespace regwave

LLVM_YAML_IS_SEQUENCE_VECTOR(regwave::KernelPlan)
LLVM_YAML_IS_FLOW_SEQUENCE_VECTOR(regwave::FeatureName)

namespace llvm::yaml {

using namespace regwave;

template <> struct ScalarTraits<Decimal> {
  static void output(const Decimal &number, void *, raw_ostream &out) { out << number.value; }
  static StringRef input(StringRef text, void *, Decimal &number) {
    return text.getAsInteger(10, number.value) || number.value == 0 ? "expected a whole number above 0" : "";
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::None; }
};

template <> struct ScalarTraits<FeatureName> {
  static void output(const FeatureName &name, void *, raw_ostream &out) { out << name.value; }
  static StringRef input(StringRef text, void *, FeatureName &name) {
    name.value = text;
    return is_contained({ArraysFeature, MfmaFeature, RematFeature}, text) ? "" : "expected vgpr-arrays, mfma or remat";
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::None; }
};

template <> struct ScalarTraits<AllocatorName> {
  static void output(const AllocatorName &name, void *, raw_ostream &out) {
    out << (name.value == Allocator::Fast ? "fast" : "greedy");
  }
  static StringRef input(StringRef text, void *, AllocatorName &name) {
    name.value = text == "fast" ? Allocator::Fast : Allocator::Greedy;
    return text == "fast" || text == "greedy" ? "" : "expected greedy or fast";
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::None; }
};

template <> struct MappingTraits<Allocators> {
  static void mapping(IO &io, Allocators &allocators) {
    for (auto [phase, allocator] : zip_equal(Phases, allocators)) {
      AllocatorName name{allocator};
      io.mapOptional(phase.filter, name, AllocatorName{Allocator::Default});
      allocator = name.value;
    }
  }
  static constexpr bool flow = true;
};

template <> struct MappingTraits<KernelPlan> {
  static void mapping(IO &io, KernelPlan &kernel) {
    io.mapRequired("name", kernel.name);
    io.mapOptional("target", kernel.target, "");
    mapAs<Decimal>(io, "launch_bound", kernel.choices.launchBound);
    mapPasses(io, kernel.choices.passes);
    io.mapOptional("mfma_form", kernel.choices.mfmaForm);
    mapAs<Decimal>(io, "occupancy", kernel.choices.occupancy);
    io.mapOptional("allocators", kernel.choices.allocators, Allocators{});
    io.mapOptional("scheduler", kernel.choices.scheduler);
  }
  static std::string validate(IO &io, KernelPlan &kernel) { return io.error() ? "" : mistakeIn(kernel); }
};

template <> struct MappingTraits<PlanFile> {
  static void mapping(IO &io, PlanFile &file) {
    file.isPresent = true;
    StringRef format = regwave::Format;
    Decimal version{Version};
    io.mapRequired("format", format);
    if (format != regwave::Format) return io.setError("this is not a plan; its format must be " + regwave::Format);
    io.mapRequired("version", version);
    if (version.value != Version) return io.setError("this regwave reads only plans of version " + Twine(Version));
    io.mapRequired("kernels", file.kernels);
  }
};

} // namespace llvm::yaml

namespace regwave {

std::string formatPlan(Plan plan) {
  std::string text =
      "# For regwave-hipcc --plan. A launch with a larger workgroup than a kernel's launch_bound fails.\n";
  raw_string_ostream stream(text);
  PlanFile file{std::move(plan)};
  yaml::Output output(stream, nullptr, /*WrapColumn=*/0);
  output << file;
  return text;
}

Expected<Plan> readPlan(StringRef file) {
  const auto buffer = MemoryBuffer::getFile(file);
  if (!buffer) return createStringError("cannot read " + file + ": " + buffer.getError().message());
  if ((*buffer)->getBufferSize() > MaxBytes) return createStringError(file + " is larger than the limit of 16 MiB");

  std::string message;
  auto keepFirst = [](const SMDiagnostic &diagnostic, void *context) {
    auto &text = *static_cast<std::string *>(context);
    raw_string_ostream stream(text);
    if (text.empty()) diagnostic.print(nullptr, stream, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  };
  yaml::Input input(**buffer, nullptr, keepFirst, &message);
  PlanFile read;
  input >> read;
  if (!message.empty()) return createStringError(StringRef(message).rtrim());
  if (input.error() || !read.isPresent) return createStringError(file + " holds no plan");
  if (input.nextDocument()) return createStringError(file + " holds several YAML documents; a plan is one");

  std::set<std::pair<StringRef, StringRef>> seen;
  for (const KernelPlan &kernel : read.kernels)
    if (!seen.emplace(kernel.name, kernel.target).second)
      return createStringError(file + " names " + kernel.name + " twice for one target");
  return std::move(read.kernels);
}

} // namespace regwave
