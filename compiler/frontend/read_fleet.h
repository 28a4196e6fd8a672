// Runs the whole front end: load, evaluate, bind, resolve.
#pragma once

#include "compiler/frontend/loader.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// Also sets `context.build_config`, which must be discarded if this throws LimitExceeded.
Fleet read_fleet(FileId entry, const TreeFactory& make_entry_tree, CompileContext& context);

}  // namespace fleetc
