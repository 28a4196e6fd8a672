// The JSON values that several reports share. An unknown value is null.
#pragma once

#include <nlohmann/json.hpp>

#include "report/diagnostics/renderers.h"
#include "report/reports.h"
#include "support/json.h"

namespace fleetc {

inline Json make_json(const std::string& text) { return text; }
inline Json make_json(Date date) { return to_string(date); }
inline Json make_nullable_string(const std::string& text) { return text.empty() ? Json() : Json(text); }

// Argument-dependent lookup finds the overloads for `T`, so those cannot be in an anonymous namespace.
template <class T>
Json make_json(const std::optional<T>& value) {
  return value ? make_json(*value) : Json();
}

template <class Range, class Convert>
Json build_json_array(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <class T>
Json make_json(const std::vector<T>& items) {
  return build_json_array(items, [](const T& item) { return make_json(item); });
}

inline Json make_json(const WaitStats& waits) {
  return {{"p50", waits.p50.count()}, {"p95", waits.p95.count()}, {"max", waits.max.count()}};
}

Json make_json(const JobName& job);
Json make_json(const Concurrency& concurrency);
Json make_diagnostic_json(const Diagnostic& diagnostic, const Sources& sources, DisplayPaths& paths);

}  // namespace fleetc
