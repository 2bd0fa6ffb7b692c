#include "host/run/records.h"

#include "support/files.h"
#include "support/llvm_error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

namespace regwave {
namespace {

namespace json = llvm::json;

constexpr std::pair<llvm::StringLiteral, uint64_t sim::Counts::*> CountFields[] = {
    {"waves", &sim::Counts::waves},
    {"instructions", &sim::Counts::instructions},
    {"matrixInstructions", &sim::Counts::matrixInstructions},
    {"agprCopies", &sim::Counts::agprCopies},
    {"globalBytes", &sim::Counts::globalBytes},
    {"ldsBytes", &sim::Counts::ldsBytes},
    {"scratchBytes", &sim::Counts::scratchBytes},
};

void append(const std::string &file, json::Object record) {
  if (file.empty()) return;
  std::string line;
  llvm::raw_string_ostream(line) << json::Value(std::move(record)) << '\n';
  std::error_code failure;
  llvm::raw_fd_ostream stream(file, failure, llvm::sys::fs::OF_Append);
  if (!failure) {
    // One write for each line keeps the records of several processes apart.
    stream.SetUnbuffered();
    stream << line;
    failure = stream.error();
    stream.clear_error();
  }
  orThrow(llvm::errorCodeToError(failure), "cannot write " + file);
}

bool read(json::ObjectMapper &fields, LaunchRecord &launch) {
  for (auto [name, field] : CountFields)
    if (!fields.map(name, launch.counts.*field)) return false;
  return fields.map("kernel", launch.kernel) && fields.map("modelledSeconds", launch.modelledSeconds) &&
         fields.map("digests", launch.digests);
}

bool read(const json::Value &record, json::Path path, Records &records) {
  json::ObjectMapper fields(record, path);
  std::string event;
  if (!fields || !fields.map("event", event)) return false;
  if (event == "launch") return read(fields, records.launches.emplace_back());
  if (event == "start") return records.runtimeStarted = true;
  int status = 0;
  std::string message;
  if (!fields.map("status", status) || !fields.map("message", message)) return false;
  records.failures.push_back({static_cast<Status>(status), message});
  return true;
}

} // namespace

void recordStart(const std::string &file) { append(file, json::Object{{"event", "start"}}); }

void recordLaunch(const std::string &file, const LaunchRecord &launch) {
  json::Object digests;
  for (const auto &[name, digest] : launch.digests) digests[name] = digest;
  json::Object record{{"event", "launch"},
                      {"kernel", launch.kernel},
                      {"modelledSeconds", launch.modelledSeconds},
                      {"digests", std::move(digests)}};
  for (auto [name, field] : CountFields) record[name] = launch.counts.*field;
  append(file, std::move(record));
}

void recordFailure(const std::string &file, const FailureRecord &failure) {
  append(file, json::Object{
                   {"event", "failure"}, {"status", static_cast<int>(failure.status)}, {"message", failure.message}});
}

Records readRecords(const std::string &file) {
  Records records;
  const std::string text = readFile(file), context = "cannot read the runtime's records";
  for (llvm::StringRef rest = text; !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    json::Path::Root root;
    if (!read(orThrow(json::parse(line), context), root, records)) orThrow(root.getError(), context);
  }
  return records;
}

} // namespace regwave
