#include <cstdint>

#include "tests/support/read_fuzzing.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fleetc::fuzz_read("scale-config", std::string(data, data + size));
  return 0;
}
