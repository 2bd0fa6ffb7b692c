// How much of a card's own memory is left. Pinned and managed memory can stay on the host, so they take none of it.
#pragma once

#include "simulator/memory.h"
#include "target/card.h"

namespace regwave {

/// The card's, as far as the simulator can hold it.
uint64_t totalMemory(const Card &card);

uint64_t freeMemory(const sim::Memory &memory, uint64_t total);
bool hasRoomFor(uint64_t size, const sim::Memory &memory, uint64_t total);

} // namespace regwave
