// Groups equivalent runners into classes.
#pragma once

#include <vector>

#include "fleetc/fleet.h"

namespace fleetc {

// The declared carriers of a label. `pools` may have duplicates, and `nodes` may belong to those pools.
struct LabelMembers {
  std::vector<Located<PoolId>> pools;
  NodeSet nodes;
};

// Fills the fleet's classes and segments, each pool's labels and classes, and each label's carriers. A node that a
// declared job asks for by name gets a class of its own.
void build_classes(Fleet& fleet, const Table<LabelMembers, Label>& members, Budget& budget);

}  // namespace fleetc
