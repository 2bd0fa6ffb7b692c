// The model is cheap to evaluate but not smooth, so the search tries each rate in turn, up and down, in ever smaller
// steps. It minimises the mean logarithmic error, which a few wild rows cannot dominate.
#include "host/tools/calibrate/fit.h"

#include "host/harness/jobs.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace regwave {
namespace {

/// Doubling a rate must take a tenth of a point off the mean error to be worth it.
constexpr double CostOfMoving = 0.002;
constexpr size_t MaxLaunches = 12;

/// Evenly spaced launches stand for a long run of them.
Observation thinned(const Observation &observation) {
  Observation thin{observation.group, observation.measuredSeconds, {}};
  Interval launches;
  for (const Activity &activity : observation.interval)
    (activity.kind == Activity::Launch ? launches : thin.interval).push_back(activity);
  const size_t kept = std::min(launches.size(), MaxLaunches);
  for (size_t i = 0; i < kept; ++i) {
    thin.interval.push_back(launches[(2 * i + 1) * launches.size() / (2 * kept)]);
    thin.interval.back().repeats *= static_cast<double>(launches.size()) / kept;
  }
  return thin;
}

double costOf(const Card &card, const Rates &rates, std::span<const Observation> observations) {
  double cost = 0;
  for (const Observation &observation : observations) {
    const double error = std::log(modelInterval(observation.interval, card, rates) / observation.measuredSeconds);
    // Rounding off the corner at zero keeps the search from sticking there.
    cost += std::hypot(error, 0.02) / observations.size();
  }
  for (const RateField &field : allRateFields())
    cost += CostOfMoving * std::pow(std::log(rates.*field.member / card.start.*field.member), 2);
  return cost;
}

} // namespace

Rates fitRates(const Card &card, std::span<const Observation> observations) {
  std::vector<Observation> thin;
  std::ranges::transform(observations, std::back_inserter(thin), thinned);
  Rates best = card.start;
  double least = costOf(card, best, thin);
  auto improves = [&](double Rates::*member, double factor) {
    Rates trial = best;
    trial.*member *= factor;
    const double cost = costOf(card, trial, thin);
    if (cost > least - 1e-5) return false;
    best = trial, least = cost;
    return true;
  };
  for (const double step : {1.3, 1.12, 1.05, 1.02})
    for (bool moved = true; moved;) {
      moved = false;
      for (const RateField &field : allRateFields())
        moved |= improves(field.member, step) || improves(field.member, 1 / step);
    }
  return best;
}

std::vector<double> predictLeftOut(const Card &card, std::span<const Observation> observations) {
  std::set<std::string> groups;
  for (const Observation &observation : observations) groups.insert(observation.group);
  std::vector<double> seconds(observations.size());
  runJobs("fitting", groups.size(), 0, [&](size_t index) {
    const std::string &group = *std::next(groups.begin(), index);
    std::vector<Observation> others;
    for (const Observation &observation : observations)
      if (observation.group != group) others.push_back(thinned(observation));
    const Rates rates = fitRates(card, others);
    for (size_t i = 0; i < observations.size(); ++i)
      if (observations[i].group == group) seconds[i] = modelInterval(observations[i].interval, card, rates);
  });
  return seconds;
}

} // namespace regwave
