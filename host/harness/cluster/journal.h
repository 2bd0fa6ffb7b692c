// What a shard has finished, in a form that outlives a kill at any moment.
//
// A run is made of numbered units: the cells of a suite, or the batches of a campaign. Each shard has one file of JSON
// lines: a header, a line for each unit as it ends, and a last one that counts them. A line that was cut short does not
// parse, so its unit is simply done again.
#pragma once

#include "host/harness/cluster/settings.h"

#include "llvm/Support/JSON.h"

#include <mutex>
#include <span>

namespace regwave::cluster {

struct Shard {
  static constexpr unsigned MaxCount = 100'000;

  unsigned number = 1, count = 1;

  /// Takes "I/N", with I from 1. Throws as bad input.
  static Shard parse(std::string_view text);
  bool isValid() const { return number >= 1 && number <= count && count <= MaxCount; }
  /// Such as "shard 2/8".
  std::string name() const;
  /// Work is dealt out in turn.
  bool takes(uint64_t index) const { return index % count == number - 1; }
};

/// Such as "1-3,7".
std::string asRanges(std::span<const unsigned> numbers);

struct Header {
  /// Version 1 had a form of its own for a suite's cells. Version 2 stores them as results do.
  static constexpr int LatestVersion = 2;

  Shard shard;
  Settings settings;
  llvm::json::Value common = nullptr; ///< What the command needs beside the units to present them.
  int version = LatestVersion;
};

/// The contents of a journal.
struct Work {
  Path file;
  Header header{};
  std::map<uint64_t, llvm::json::Value> units{};
  bool isFinished = false;
};

Path journalPath(const Path &folder, Shard shard);

/// Absent if the shard has recorded nothing yet. Throws as bad input if the file is not a journal.
std::optional<Work> readJournal(const Path &file);

/// Throws as bad input if the folder holds the work of a run with other settings, or another number of shards.
void requireSameRun(const Path &folder, const Settings &settings, unsigned shards);

/// Every shard of one run. `paths` are journals, or folders of them. Throws as bad input if a shard is
/// missing, unfinished, given twice or of another run.
std::vector<Work> gather(std::span<const std::string> paths);

class Journal {
public:
  /// Starts or resumes. Throws as bad input if the folder is another run's, or another process has the shard.
  Journal(const Path &folder, const Header &header);

  /// What was finished before, and since. Not to be read while units are being added.
  const Work &work() const { return contents; }

  /// Returns once the unit is on disk. Safe to call from several threads.
  void add(uint64_t unit, llvm::json::Value result, bool passed);
  void finish();

private:
  void append(const std::string &line);

  Work contents;
  std::unique_ptr<FILE, int (*)(FILE *)> file{nullptr, std::fclose};
  /// It waits for the first unit, so that a mistyped command leaves nothing to refuse the right one.
  std::string unwrittenHeader;
  std::mutex mutex;
};

} // namespace regwave::cluster
