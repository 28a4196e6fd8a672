// The contexts and functions that GitHub allows in an expression, which depend on its workflow key.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/workflows/syntax/expression.h"

namespace fleetc::github {

struct Vocabulary {
  std::string_view key;  // For messages.
  std::span<const std::string_view> contexts;
  bool has_status_functions = false;
};

namespace vocabulary {
// Each key may read one contiguous range of this list.
inline constexpr std::array<std::string_view, 12> names = {
    "jobs", "github", "inputs", "vars", "needs", "matrix", "strategy", "env", "job", "runner", "secrets", "steps"};
constexpr std::span<const std::string_view> get_context_range(std::string_view first, std::string_view last) {
  return {std::ranges::find(names, first), std::ranges::find(names, last) + 1};
}

inline constexpr Vocabulary condition{"a job's `if`", get_context_range("github", "needs"), true};
inline constexpr Vocabulary strategy{"`strategy`", get_context_range("github", "needs")};
inline constexpr Vocabulary runs_on{"`runs-on`", get_context_range("github", "strategy")};
inline constexpr Vocabulary with{"`with`", runs_on.contexts};
inline constexpr Vocabulary container{"a container's image or options", runs_on.contexts};
inline constexpr Vocabulary call_input{"an input's default", get_context_range("github", "vars")};
inline constexpr Vocabulary call_output{"a workflow's output", get_context_range("jobs", "vars")};
inline constexpr Vocabulary job_output{"a job's output", get_context_range("github", "steps")};
inline constexpr Vocabulary all{"this key", names};
}  // namespace vocabulary

bool has_context(const Vocabulary& vocabulary, std::string_view name);
// `always`, `success`, `failure` or `cancelled`.
bool is_status_function(std::string_view name);
// Returns the canonical spelling of `name`: `github.event.inputs.X` becomes `inputs.x`, and `jobs.A` becomes `needs.a`.
std::string normalize_context_path(std::string_view name);
// Returns an error for the first context or call in `expression` that `vocabulary` does not allow.
std::optional<ValidationError> check_vocabulary(const Expression& expression, const Vocabulary& vocabulary);

}  // namespace fleetc::github
