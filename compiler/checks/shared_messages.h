// Help texts and notes shared by several checks.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "fleetc/fleet.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {

// Returns "REMEDY, or accept it with `allow ...`".
std::string format_waiver_help(std::string_view remedy, Code code, std::string_view subject);

// Lists the names of the rows of `table` with these `ids`, each in backticks.
template <class T>
std::string list_names(const Table<T>& table, const auto& ids) {
  return format_list(transform_to_vector(ids, [&table](Id<T> id) { return quote_code(table[id].name); }));
}

// Returns "the `os` of pool `a` is unknown". `fact` is a `Match::unknown` in backticks, or a `unknown_property`.
std::string format_unknown_fact(std::string_view fact, std::string_view pools);

// Adds a note to `diagnostic` for each drain, reservation and empty pool that keeps some of `runners` out of service.
void add_out_of_service_notes(const Fleet& fleet, std::span<const ClassId> runners, Diagnostic& diagnostic);

}  // namespace fleetc
