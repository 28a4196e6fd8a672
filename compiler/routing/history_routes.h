// Routes the jobs of a history through a fleet.
#pragma once

#include "compiler/model/history.h"
#include "fleetc/routing.h"

namespace fleetc {

enum class RunnerSource : std::uint8_t { Fleet, Hosted, External, None };

// `fleet`, `hosted`, `external` or `nobody`.
std::string_view to_string(RunnerSource source);

struct Destination {
  LabelSetId label_set;
  RunnerSource source = RunnerSource::None;
  const Route* route = nullptr;  // Owned by the router. Null if the fleet does not determine the source.
  Count jobs = 0;
  Time last_start = {};
  std::string_view repository = {};  // Owned by the history. Empty unless some pool has `repositories`.
};

// `router` must outlive this object. Origins that route identically share a destination.
struct Destinations {
  Destinations(const History& history, Router& router);

  Table<Destination> all;
  Table<Id<Destination>, Origin> by_origin;
};

}  // namespace fleetc
