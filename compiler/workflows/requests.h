// Converts a label set into a demand for the router, with each label located at its source text.
#pragma once

#include <vector>

#include "compiler/workflows/evaluation/label_sets.h"
#include "fleetc/routing.h"

namespace fleetc::github {

struct Request {
  std::string key;  // See `LabelSet::make_request_key`.
  Demand demand;
  std::vector<std::vector<Note>> origin_notes;  // For each label, the notes that trace it from its source to `runs-on`.
  OptionalField<std::string> needs_linux;
  bool lacks_container = false;

  // Why labels are missing from `demand`. If any are, its labels are checked individually and not as a set.
  std::vector<UncheckedReason> unchecked_reasons;
  // The set may be unreachable, or GitHub rejects it.
  bool needs_no_runner = false;
  std::optional<Diagnostic> error;
  // Describes each placeholder in `demand`. They are reported only if the result depends on them.
  std::vector<UncheckedReason> unknowns;
};

Request make_request(const CallChain& chain, const LabelSet& set, Router& router, Budget& budget);

}  // namespace fleetc::github
