#include "simulator/fault.h"

#include <sstream>

namespace regwave::sim {

void failBounds(const std::string &what, std::optional<unsigned> lane) {
  throw Fault(Status::Finding, what, lane, "bounds");
}

void failUnsupported(const std::string &what) { throw Fault(Status::Unsupported, what + " is not implemented"); }

std::string hex(uint64_t value) { return (std::ostringstream() << "0x" << std::hex << value).str(); }

} // namespace regwave::sim
