// `read`: imports pools from other tools' files, as if they were declared at the position of the `read`.
#pragma once

#include <span>

#include "compiler/frontend/amend.h"

namespace fleetc {

// Adds `records` to `declarations` in order, each `read` directly followed by its pools.
ImportedPoolMap declare_with_read_pools(std::span<Record> records, Declarations& declarations, FrontEnd& front,
                                        Fleet& fleet);

// Reports `not-checked` for each field that neither the imported files nor an `amend` specifies.
void report_unknown_fields(const ImportedPoolMap& imported_pools, FrontEnd& front);

}  // namespace fleetc
