// `field += value`: adds items to a list or entries to a record.
#pragma once

#include "compiler/frontend/record.h"

namespace fleetc {

// Adds the items of `addition` to the field of `record` with the same name. An item that the field has is not repeated,
// and an entry replaces the one with its key. If `record` lacks the field, it gets one that keeps the default.
void apply_addition(Record& record, const BoundField& addition, FrontEnd& front);

// Merges the default into each field of `pool` that only `+=` has set. Call after `like` and `override`, so that a pool
// gets its own default and not that of its model.
void merge_defaults(Record& pool, FrontEnd& front);

}  // namespace fleetc
