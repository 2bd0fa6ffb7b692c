#include "host/tools/calibrate/timings.h"

#include "support/error.h"
#include "support/yaml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace regwave {
namespace {

constexpr std::string_view Format = "regwave-timings";
constexpr unsigned FormatVersion = 1;
constexpr size_t MaxFileBytes = 1 << 20;

Timing readTiming(const YamlNode &node, const Path &folder) {
  node.allowKeys({"program", "arguments", "milliseconds", "group", "whole"});
  const Path program = folder / node["program"].text();
  Timing timing{.program = program,
                .milliseconds = node["milliseconds"].number(1e-6, 1e9),
                .group = node.find("group") ? node["group"].text() : program.filename().string(),
                .whole = node.find("whole") && node["whole"].flag()};
  if (const YamlNode *arguments = node.find("arguments"))
    for (const YamlNode &argument : arguments->items()) timing.arguments.push_back(argument.text());
  return timing;
}

} // namespace

std::vector<Timing> readTimings(const Path &file) {
  const std::string origin = file, text = readFile(file);
  if (text.size() > MaxFileBytes) throw Error(Status::BadInput, origin + " is past the limit of 1 MiB");
  const YamlNode root = readYaml(text, origin, Format, FormatVersion);
  root.allowKeys({"format", "version", "timings"});
  std::vector<Timing> timings;
  for (const YamlNode &node : root["timings"].items())
    timings.push_back(readTiming(node, std::filesystem::absolute(file).parent_path()));
  if (timings.empty()) throw Error(Status::BadInput, origin + " lists no timings");
  return timings;
}

void writeTimings(const Path &file, const std::vector<Timing> &timings) {
  std::string text = llvm::formatv("format: {0}\nversion: {1}\ntimings:\n", Format, FormatVersion);
  for (const auto &[program, arguments, milliseconds, group, whole] : timings)
    text += llvm::formatv("  - {{program: {0}, arguments: [{1}], milliseconds: {2:e6}, group: {3}, whole: {4}}\n",
                          quoteYaml(program), llvm::join(llvm::map_range(arguments, quoteYaml), ", "), milliseconds,
                          quoteYaml(group), whole);
  writeFile(file, text);
}

} // namespace regwave
