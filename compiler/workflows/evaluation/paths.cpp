#include "compiler/workflows/evaluation/paths.h"

#include <algorithm>

namespace fleetc::github {

std::size_t PathExplorer::choose_option(Choice& choice, std::size_t option_count, Basis basis) {
  if (option_count == 0) abandon_path();
  if (!choice.selected && !is_abandoned()) {
    choice.selected = 0;
    decisions_.push_back({&choice, option_count, basis, ++last_version_});
  }
  return choice.selected.value_or(0);
}

bool PathExplorer::is_speculative() const {
  return std::ranges::any_of(decisions_, [](const Decision& decision) { return decision.basis == Basis::Speculative; });
}

void PathExplorer::spend_work(std::size_t work) {
  if (work > max_work_ - work_) throw OutOfBudget();
  work_ += work;
}

bool PathExplorer::advance_path(std::size_t base_depth) {
  for (; decisions_.size() > base_depth; undo_decision()) {
    Decision& last = decisions_.back();
    if (++*last.choice->selected < last.option_count) {
      last.version = ++last_version_;
      return true;
    }
  }
  return false;
}

void PathExplorer::undo_decision() {
  decisions_.back().choice->selected.reset();
  decisions_.pop_back();
}

PathExplorer::RecursionGuard::RecursionGuard(PathExplorer& paths) : paths_(paths) {
  if (paths_.depth_ == max_depth) throw OutOfBudget();
  paths_.spend_work(cost::syntax_node);
  ++paths_.depth_;
}

}  // namespace fleetc::github
