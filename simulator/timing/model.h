// From a launch's profile to its time on a card. docs/timing-model.md gives the method and its errors.
#pragma once

#include "simulator/timing/profile.h"
#include "target/card.h"

namespace regwave::sim {

/// Two modelled times that differ by a smaller share than this are not told apart.
constexpr double TimingResolution = 0.05;

enum class Cause { Alu, Matrix, Lds, MemoryLatency, Bandwidth, Scratch, Barriers, Launch, Count };

/// As in results: "alu", "memory_latency" and so on.
std::string_view nameOf(Cause cause);

/// Seconds by where they go.
using Breakdown = By<Cause>;

double totalOf(const Breakdown &breakdown);
void addScaled(Breakdown &total, const Breakdown &part, double scale = 1);

Breakdown modelLaunch(const Profile &profile, const Card &card, const Rates &rates);

/// Of a copy to or from the host.
double modelCopy(double bytes, const Rates &rates);
/// Of a fill, or a copy within the device, that reads and writes that many bytes.
double modelDeviceMove(double bytes, const Rates &rates);

} // namespace regwave::sim
