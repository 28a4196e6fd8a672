#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/model/history.h"

namespace fleetc {

// `-` is standard input. Null if `files` is empty. It shows a progress line. Throws FileError or LimitExceeded.
std::shared_ptr<const History> read_history_files(const std::vector<std::string>& files);

}  // namespace fleetc
