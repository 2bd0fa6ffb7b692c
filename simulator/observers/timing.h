// Models how long one launch would take on the GPU. docs/timing-model.md gives the method and its limits.
#pragma once

#include "simulator/launch.h"
#include "simulator/observer.h"

namespace regwave::sim {

class TimingModel : public Observer {
public:
  explicit TimingModel(const Launch &launch);
  ~TimingModel() override;

  std::unique_ptr<Listener> listen(const Launch &launch) override;

  /// After the launch has run. It is the same for any number of simulator threads.
  double modelledSeconds() const;

  struct Totals;

private:
  std::unique_ptr<Totals> totals;
};

} // namespace regwave::sim
