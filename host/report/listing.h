// A kernel's assembly, live registers and remarks, for its page in the dashboard.
//
// Listings are most of a dashboard's size, and a reader opens few. So each is packed, as base64 of a zlib stream of
// JSON, and stays so until a page shows it. dashboard/listing.js gives the type of that JSON.
#pragma once

#include "host/harness/cell.h"

namespace regwave {

/// Gives a listing to each kernel of each cell that compiled. `jobs` of 0 uses every core.
void addListings(std::span<Cell> cells, unsigned jobs);
void addListings(Cell &cell);

} // namespace regwave
