// The observer that gathers a launch's profile from a sample of its workgroups.
#pragma once

#include "simulator/launch.h"
#include "simulator/observer.h"
#include "simulator/timing/profile.h"
#include "simulator/timing/sample.h"
#include "target/card.h"

namespace regwave::sim {

class Profiler : public Observer {
public:
  /// The card must be one of the launch's GPU, and outlive the profiler.
  Profiler(const Launch &launch, const Card &card, uint64_t sampleLimit = Sample::MaxWorkgroups);
  ~Profiler() override;

  std::unique_ptr<Listener> listen(const Launch &launch) override;

  const Sample &sample() const;
  /// After the launch has run. It is the same for any number of simulator threads.
  Profile profile() const;

  struct State;

private:
  std::unique_ptr<State> state;
};

/// Profiles a launch of any size quickly by running only its sample, which leaves most of its results unwritten.
Profile profileBySample(Memory &memory, const Launch &launch, const Card &card, RunOptions options);

} // namespace regwave::sim
