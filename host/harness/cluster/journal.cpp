#include "host/harness/cluster/journal.h"

#include "host/harness/cluster/stored.h"
#include "support/llvm_error.h"
#include "support/text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <fstream>
#include <set>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace regwave::cluster {

template <>
constexpr auto StoredFields<Header> = [](auto &header, auto field) {
  field("shard", header.shard.number);
  field("shards", header.shard.count);
  field("settings", header.settings);
  field("common", header.common);
};

namespace {

namespace json = llvm::json;
using llvm::StringRef;

constexpr StringRef Opening = R"({"format":"regwave-journal",)";

/// A scheduler ends a job's processes one by one. If a compiler goes first, that looks like a crash, so a failure is
/// kept only once this process has outlived it by this much.
constexpr std::chrono::milliseconds Grace{200};

[[noreturn]] void refuse(const std::string &reason) { throw Error(Status::BadInput, reason); }

std::optional<json::Object> parseLine(StringRef line) {
  std::optional<json::Value> value = isTooDeep(line) ? std::nullopt : llvm::expectedToOptional(json::parse(line));
  if (!value || !value->getAsObject()) return {};
  return std::move(*value->getAsObject());
}

/// Absent if the writing of the header did not end.
std::optional<Header> parseHeader(StringRef text, const std::string &origin) {
  text = withoutByteOrderMark(text);
  if (!text.starts_with(Opening) && !Opening.starts_with(text))
    refuse(origin + " is not a journal from the --state folder of `regwave suite` or `regwave fuzz`");
  if (!text.contains('\n')) return {};
  json::Object line = parseLine(text.split('\n').first).value_or(json::Object());
  const int64_t version = line.getInteger("version").value_or(Header::LatestVersion);
  if (version < 1 || version > Header::LatestVersion)
    throw Error(Status::Unsupported, origin + " is in a format that this version of regwave does not know");
  Header header = loaded<Header>(line["header"], origin);
  header.version = version;
  if (!header.shard.isValid()) refuse(origin + " names a shard that cannot be, " + header.shard.name());
  return header;
}

std::set<Path> journalsIn(const Path &folder) {
  std::set<Path> files;
  std::error_code absent;
  for (const Path &file : std::filesystem::directory_iterator(folder, absent))
    if (file.extension() == ".jsonl" && file.filename().string().starts_with("shard-")) files.insert(file);
  return files;
}

std::string differenceOf(const Header &stored, const Settings &settings, unsigned shards) {
  if (std::string difference = firstDifference(stored.settings, settings); !difference.empty()) return difference;
  if (stored.shard.count == shards) return "";
  return llvm::formatv("the number of shards is {0}, not {1}", stored.shard.count, shards);
}

void requireSame(const Path &file, const Header &stored, const Settings &settings, unsigned shards) {
  if (const std::string difference = differenceOf(stored, settings, shards); !difference.empty())
    refuse(file.string() + " belongs to another run: there " + difference + ". Remove " + file.parent_path().string() +
           " to start afresh, or name another folder with --state");
}

std::vector<Work> readJournals(std::span<const std::string> paths) {
  std::vector<Work> journals;
  for (const std::string &path : paths) {
    std::error_code ignored;
    for (const Path &file : std::filesystem::is_directory(path, ignored) ? journalsIn(path) : std::set<Path>{path})
      if (std::optional<Work> work = readJournal(file)) journals.push_back(std::move(*work));
  }
  if (journals.empty()) refuse("there is no shard's journal in " + llvm::join(paths, ", "));
  return journals;
}

void requireSuccess(bool succeeded, const Path &file) {
  if (!succeeded) orThrow(llvm::errorCodeToError(llvm::errnoAsErrorCode()), "cannot write " + file.string());
}

} // namespace

Shard Shard::parse(std::string_view text) {
  const auto [number, count] = StringRef(text).split('/');
  Shard shard;
  if (number.getAsInteger(10, shard.number) || count.getAsInteger(10, shard.count) || !shard.isValid())
    refuse(llvm::formatv("'{0}' is not a shard; type I/N, with I from 1 to N, and N at most {1}", text, MaxCount));
  return shard;
}

std::string Shard::name() const { return llvm::formatv("shard {0}/{1}", number, count); }

std::string asRanges(std::span<const unsigned> numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(std::to_string(numbers[first]) + (last == first ? "" : "-" + std::to_string(numbers[last])));
  }
  return llvm::join(ranges, ",");
}

Path journalPath(const Path &folder, Shard shard) {
  return folder / llvm::formatv("shard-{0}-of-{1}.jsonl", shard.number, shard.count).str();
}

std::optional<Work> readJournal(const Path &file) {
  const std::string text = readFile(file);
  const std::optional<Header> header = parseHeader(text, file);
  if (!header) return {};
  Work work{file, *header};
  std::optional<int64_t> counted;
  // What follows the last newline was cut short.
  for (StringRef line : llvm::drop_begin(llvm::split(StringRef(text).rsplit('\n').first, '\n'))) {
    json::Object record = parseLine(line).value_or(json::Object());
    if (const std::optional<uint64_t> unit = record["unit"].getAsUINT64())
      work.units.emplace(*unit, std::move(record["result"]));
    if (record.getInteger("finished")) counted = record.getInteger("finished");
  }
  work.isFinished = counted == work.units.size();
  return work;
}

void requireSameRun(const Path &folder, const Settings &settings, unsigned shards) {
  // Each shard was held to an earlier one when it started, so one speaks for all.
  for (const Path &file : journalsIn(folder)) {
    std::ifstream stream(file);
    std::string line;
    if (!std::getline(stream, line) || stream.eof()) continue;
    return requireSame(file, *parseHeader(line + "\n", file), settings, shards);
  }
}

std::vector<Work> gather(std::span<const std::string> paths) {
  std::vector<Work> journals = readJournals(paths);
  const Work &first = journals.front();
  const unsigned count = first.header.shard.count;
  std::map<unsigned, const Work *> byNumber;
  for (const Work &work : journals) {
    if (const std::string difference = differenceOf(work.header, first.header.settings, count); !difference.empty())
      refuse(work.file.string() + " is not of the same run as " + first.file.string() + ": there " + difference);
    if (const auto [earlier, isNew] = byNumber.emplace(work.header.shard.number, &work); !isNew)
      refuse(work.header.shard.name() + " is given twice, in " + earlier->second->file.string() + " and in " +
             work.file.string());
  }
  std::vector<unsigned> missing, unfinished;
  for (unsigned number = 1; number <= count; ++number)
    if (!byNumber.contains(number) || !byNumber[number]->isFinished)
      (byNumber.contains(number) ? unfinished : missing).push_back(number);
  if (!missing.empty()) refuse("of " + counted(count, "shard") + ", these are missing: " + asRanges(missing));
  if (!unfinished.empty())
    refuse("of " + counted(count, "shard") + ", these have not finished: " + asRanges(unfinished) +
           ". The command that started one resumes it");
  return journals;
}

Journal::Journal(const Path &folder, const Header &header) : contents{journalPath(folder, header.shard), header} {
  requireSameRun(folder, header.settings, header.shard.count);
  orThrow(llvm::errorCodeToError(llvm::sys::fs::create_directories(folder.string())), "cannot make " + folder.string());
  file.reset(std::fopen(contents.file.c_str(), "ae"));
  requireSuccess(file != nullptr, contents.file);
  // Some clusters' file systems have no locks. The scheduler alone then keeps a shard to one process.
  if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("another process is running " + header.shard.name() + " in " + folder.string());

  std::optional<Work> earlier = readJournal(contents.file);
  if (earlier) requireSame(contents.file, earlier->header, header.settings, header.shard.count);
  const size_t wholeLines = readFile(contents.file).rfind('\n') + 1;
  requireSuccess(ftruncate(fileno(file.get()), wholeLines) == 0, contents.file);
  if (earlier)
    contents = std::move(*earlier);
  else
    unwrittenHeader =
        Opening.str() + llvm::formatv(R"("version":{0},"header":{1})", header.version, store(header)).str() + "}\n";
}

void Journal::add(uint64_t unit, json::Value result, bool passed) {
  if (!passed) std::this_thread::sleep_for(Grace);
  const std::scoped_lock lock(mutex);
  append(llvm::formatv("{0}", json::Value(json::Object{{"unit", unit}, {"result", result}})));
  contents.units.emplace(unit, std::move(result));
  contents.isFinished = false;
}

void Journal::finish() {
  if (!contents.isFinished)
    append(llvm::formatv("{0}", json::Value(json::Object{{"finished", contents.units.size()}})));
  contents.isFinished = true;
}

void Journal::append(const std::string &line) {
  const std::string text = std::exchange(unwrittenHeader, "") + line + "\n";
  requireSuccess(std::fputs(text.c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0 &&
                     fdatasync(fileno(file.get())) == 0,
                 contents.file);
}

} // namespace regwave::cluster
