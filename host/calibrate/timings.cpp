#include "host/calibrate/timings.h"

#include "support/yaml.h"

namespace regwave {
namespace {

constexpr unsigned FormatVersion = 1;
constexpr size_t MaxFileBytes = 1 << 20;

struct TimingsFile {
  unsigned version = 0;
  std::vector<Timing> timings;
};

} // namespace
} // namespace regwave

LLVM_YAML_IS_SEQUENCE_VECTOR(regwave::Timing)

template <> struct llvm::yaml::MappingTraits<regwave::Timing> {
  static void mapping(IO &io, regwave::Timing &timing) {
    io.mapRequired("program", timing.program);
    io.mapOptional("arguments", timing.arguments);
    io.mapRequired("milliseconds", timing.milliseconds);
    io.mapOptional("group", timing.group, regwave::Path(timing.program).filename().string());
    io.mapOptional("whole", timing.whole, false);
  }
  static std::string validate(IO &, regwave::Timing &timing) {
    return timing.milliseconds >= 1e-6 && timing.milliseconds <= 1e9 ? "" : "milliseconds must be from 1e-6 to 1e9";
  }
};

template <> struct llvm::yaml::MappingTraits<regwave::TimingsFile> {
  static void mapping(IO &io, regwave::TimingsFile &file) {
    if (regwave::mapVersion(io, file.version, regwave::FormatVersion)) io.mapRequired("timings", file.timings);
  }
};

namespace regwave {

std::vector<Timing> readTimings(const Path &file) {
  const std::string text = readFile(file);
  if (text.size() > MaxFileBytes) throw Error(Status::BadInput, file.string() + " is past the limit of 1 MiB");
  std::vector<Timing> timings = parseYaml<TimingsFile>(text, file).timings;
  if (timings.empty()) throw Error(Status::BadInput, file.string() + " lists no timings");
  for (Timing &timing : timings) timing.program = std::filesystem::absolute(file).parent_path() / timing.program;
  return timings;
}

void writeTimings(const Path &file, std::vector<Timing> timings) {
  TimingsFile contents{FormatVersion, std::move(timings)};
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output output(stream);
  output << contents;
  writeFile(file, text);
}

} // namespace regwave
