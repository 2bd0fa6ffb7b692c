#include "host/runtime/reports.h"

#include "host/launch/records.h"
#include "simulator/checks/checks.h"

#include <iostream>
#include <unistd.h>

namespace regwave::hip {
namespace {

void print(const std::string &message) {
  // A thread that is printing may be waiting for the runtime, to read guarded memory.
  if (ftrylockfile(stdout) == 0) {
    std::cout.flush();
    std::fflush(stdout);
    funlockfile(stdout);
  }
  dprintf(STDERR_FILENO, "regwave: %s\n", message.c_str());
}

} // namespace

void Reports::note(const std::string &message) {
  if (printed.insert(message).second) print(message);
}

void Reports::fail(Status status, const std::string &message) {
  if (!printed.insert(message).second) return;
  print(message);
  recordRefusal(recordFile, {status, message});
}

void Reports::add(const sim::Finding &finding) {
  print(finding.text());
  recordFinding(recordFile, finding);
}

void Reports::add(const HostFinding &finding) {
  std::vector<std::pair<std::string, CallSite>> key;
  key.reserve(finding.parties.size());
  for (const HostFinding::Party &party : finding.parties) key.emplace_back(party.action, party.site);
  if (!seen.insert(std::move(key)).second) return;
  if (++counts[finding.check] > sim::Checks::MaxFindingsOfACheck) return recordOmittedFindings(recordFile, 1);

  sim::Finding worded;
  worded.check = finding.check, worded.message = finding.message, worded.kernel = finding.kernel;
  for (const auto &[action, stream, site] : finding.parties) worded.parties.push_back({action, stream, site.text()});
  add(worded);
}

void Reports::confirm(uint64_t subject) {
  if (const auto node = suspicions.extract(subject)) add(node.mapped());
}

void Reports::confirmAll() {
  while (!suspicions.empty()) confirm(suspicions.begin()->first);
}

void Reports::endProgram(const Error &error) {
  try {
    confirmAll();
    print(error.what());
    recordFailure(recordFile, {error.status, error.what()});
  } catch (const Error &unrecorded) {
    print(unrecorded.what());
  }
  _exit(static_cast<int>(error.status));
}

} // namespace regwave::hip
