// Backtracking by re-execution: runs code once for each combination of its choices. The code calls `choose_option` when
// it first needs a matrix row, a caller or the value of a condition, so unused choices cost nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/workflows/syntax/excerpt.h"
#include "fleetc/limits.h"

namespace fleetc::github {

// A branch point. Its address must not change while `selected` is set.
struct Choice {
  std::optional<std::size_t> selected;
};

// An exploration exceeded its work or recursion limit. This is not an error in the workflow.
struct OutOfBudget {};

// Copying or comparing text is cheaper than reading it from a file.
constexpr std::size_t compute_byte_cost(std::size_t bytes) {
  constexpr std::size_t bytes_per_step = 16;
  return bytes / bytes_per_step;
}

class PathExplorer {
 public:
  // A speculative choice concerns a run-time value, so the selected option may be unreachable in practice.
  enum class Basis : std::uint8_t { Static, Speculative };

  explicit PathExplorer(std::size_t max_work) : max_work_(max_work) {}

  // Calls `step` once for each extension of the current choices, until it returns false. Calls may nest.
  template <class Step>
  void explore_paths(const Step& step) {
    const std::size_t base_depth = decisions_.size();
    const std::size_t error_count = errors_.size();
    do {
      spend_work(cost::loop_iteration);
      errors_.resize(error_count);
    } while (step() && advance_path(base_depth));
    while (decisions_.size() > base_depth) undo_decision();
  }

  // Returns an option index that is fixed for the rest of this path. Abandons the path if `option_count` is 0.
  std::size_t choose_option(Choice& choice, std::size_t option_count, Basis basis = Basis::Static);
  // Marks this path as infeasible. Execution continues, but its results must be discarded.
  void abandon_path() { choose_option(abandonment_, 1); }
  bool is_abandoned() const { return abandonment_.selected.has_value(); }
  bool is_speculative() const;

  // Records an error for which GitHub would stop the run on this path.
  void add_error(ValidationError error) { errors_.push_back(std::move(error)); }
  const std::vector<ValidationError>& get_errors() const { return errors_; }

  // Throws OutOfBudget.
  void spend_work(std::size_t work);
  std::size_t get_spent_work() const { return work_; }

  std::size_t get_depth() const { return depth_; }
  // Counts one level of recursion during its lifetime.
  class RecursionGuard {
   public:
    explicit RecursionGuard(PathExplorer& paths);
    ~RecursionGuard() { --paths_.depth_; }
    RecursionGuard(const RecursionGuard&) = delete;
    RecursionGuard& operator=(const RecursionGuard&) = delete;

   private:
    PathExplorer& paths_;
  };

  // A cached result, invalidated when a choice made before it changes.
  template <class T>
  class Memo {
   public:
    template <class Compute>
    T& get_or_compute(const PathExplorer& paths, const Compute& compute) {
      if (!value_ || depth_ > paths.decisions_.size() || version_ != paths.get_version(depth_)) {
        value_ = compute();
        depth_ = paths.decisions_.size();
        version_ = paths.get_version(depth_);
      }
      return *value_;
    }

   private:
    std::optional<T> value_;
    std::size_t depth_ = 0;
    std::size_t version_ = 0;
  };

 private:
  static constexpr std::size_t max_depth = 4 * limits::depth;

  struct Decision {
    Choice* choice = nullptr;
    std::size_t option_count = 0;
    Basis basis = Basis::Static;
    std::size_t version = 0;  // Changes with each selected option.
  };

  std::size_t get_version(std::size_t depth) const { return depth == 0 ? 0 : decisions_[depth - 1].version; }
  bool advance_path(std::size_t base_depth);
  void undo_decision();

  std::size_t max_work_;
  std::vector<ValidationError> errors_;
  std::vector<Decision> decisions_;
  Choice abandonment_;
  std::size_t last_version_ = 0;
  std::size_t work_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace fleetc::github
