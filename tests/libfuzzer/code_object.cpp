#include "target/code_object.h"
#include "tests/libfuzzer/target.h"

void readInput(std::string_view bytes) {
  const regwave::CodeObject code = regwave::readCodeObject(bytes, "input");
  // The reader promises that its figures can be trusted, so they are used as `regwave stats` uses them.
  for (const regwave::Kernel &kernel : code.kernels) {
    kernel.readableName();
    regwave::occupancy(*code.gpu, kernel.resources);
  }
}
