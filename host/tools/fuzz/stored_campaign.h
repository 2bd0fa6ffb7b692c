// What a journal keeps of a fuzzing campaign.
#pragma once

#include "host/harness/cluster/stored.h"
#include "host/tools/fuzz/campaign.h"

namespace regwave::cluster {

template <> inline constexpr auto LastValue<Status> = Status::Unsupported;
template <> inline constexpr auto LastValue<Outcome> = Outcome::CouldNotRun;

template <>
inline constexpr auto StoredFields<Verdict> = [](auto &verdict, auto field) {
  field("outcome", verdict.outcome);
  field("status", verdict.status);
  field("reason", verdict.reason);
};

/// Only what its summary shows.
template <>
inline constexpr auto StoredFields<fuzz::Campaign> = [](auto &campaign, auto field) {
  field("seed", campaign.seed);
  field("first", campaign.first);
  field("count", campaign.count);
  field("max_failures", campaign.maxFailures);
};

template <>
inline constexpr auto StoredFields<fuzz::Failure> = [](auto &failure, auto field) {
  field("kernel", failure.kernel);
  field("mode", failure.mode);
  field("target", failure.target);
  field("verdict", failure.verdict);
  field("replay", failure.replay);
};

template <>
inline constexpr auto StoredFields<fuzz::Batch> = [](auto &batch, auto field) {
  field("kernels", batch.tally.kernels);
  field("outcomes", batch.tally.outcomes);
  field("coverage", batch.tally.coverage);
  field("failures", batch.failures);
  field("ended_at", batch.endedAt);
};

} // namespace regwave::cluster
