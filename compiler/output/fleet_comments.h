// The texts that preserve a comment of an output file when a build removes it.
#pragma once

#include <string_view>
#include <unordered_set>

#include "compiler/plugin/output_content.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// Indexes the comments and strings of the fleet's source, and the comments of `new_content`. Both must outlive it.
class FleetComments {
 public:
  FleetComments(const Fleet& fleet, const CompileContext& context, const OutputContent& new_content);

  // True if one indexed text equals the whole `comment`, or if `comment` is only a separator such as `-----`.
  bool contains(std::string_view comment) const;

 private:
  void add_source_line(std::string_view line);

  std::unordered_set<std::string_view> texts_;
  std::unordered_set<std::string_view> string_literals_;  // With their quotes and escapes.
};

}  // namespace fleetc
