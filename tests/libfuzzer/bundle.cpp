#include "target/fat_binary.h"
#include "tests/libfuzzer/target.h"

void readInput(std::string_view bytes) { regwave::findDeviceImages(bytes, "input"); }
