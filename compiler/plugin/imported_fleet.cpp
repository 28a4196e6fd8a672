#include "compiler/plugin/imported_fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/plugin/pool_grouping.h"
#include "compiler/routing/external_labels.h"
#include "fleetc/routing.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

std::string_view copy_to_arena(std::pmr::memory_resource& memory, std::string_view text) {
  char* copy = static_cast<char*>(memory.allocate(text.size() + 1, 1));
  return {copy, text.copy(copy, text.size())};
}

template <class Ids>
std::optional<typename Ids::mapped_type> find_id(const Ids& ids, std::string_view name) {
  const auto found = ids.find(name);
  return found == ids.end() ? std::nullopt : std::optional(found->second);
}

void append_comments(AttachedComments& comments, const AttachedComments& extra) {
  comments.leading.insert(comments.leading.end(), extra.leading.begin(), extra.leading.end());
  comments.trailing.insert(comments.trailing.end(), extra.trailing.begin(), extra.trailing.end());
}

// Linters' lists often name default labels, and hosted labels that an old linter did not know.
bool needs_no_runner(std::string_view label) {
  return is_default_label(label) || find_hosted_status(label).value_or(HostedStatus::Larger) != HostedStatus::Larger;
}

// An `external` declares that runners outside the fleet serve a label, which disables most checks of the jobs that
// request it. A linter's list also names the fleet's own labels, and those must not have that effect.
class ExternalClassifier {
 public:
  ExternalClassifier(ImportedFleet& imported, Budget& budget) : imported_(imported), budget_(budget) {
    const auto add_own_label = [this](std::string_view label) {
      if (own_.emplace(label).second) own_folded_.insert(fold_case(label));
    };
    for (const ImportedLabel& label : imported.labels) add_own_label(label.name);
    std::ranges::for_each(imported.read_labels, add_own_label);
    for (const ImportedPool& pool : imported.pools) {
      for (const Located<std::string>& label : pool.labels) add_own_label(label.value);
    }
  }

  void classify_externals() && {
    for (ImportedExternal& external : std::exchange(imported_.externals, {})) {
      const std::string& pattern = external.pattern.value;
      if (own_.contains(pattern) && escape_glob(pattern) == pattern && !is_default_label(pattern)) {
        const std::optional<Id<ImportedLabel>> label = imported_.find_label(pattern);
        if (label) {
          append_comments(imported_.labels[*label].comments, external.comments);
          continue;
        }
        if (external.comments.leading.empty() && external.comments.trailing.empty()) continue;
      }
      if (needs_no_runner(pattern) || covers_own_label(external.pattern)) {
        keep_requested_labels(external.pattern);
        add_unique(imported_.own_patterns, std::move(external));
      } else {
        add_unique(imported_.externals, std::move(external));
      }
    }
  }

 private:
  bool covers_own_label(const Located<std::string>& pattern) const {
    const std::string folded = fold_case(pattern.value);
    if (const std::optional<std::string> label = get_glob_literal(folded)) return own_folded_.contains(*label);
    budget_.consume_work(own_folded_.size() * cost::value, pattern.location.span);
    return std::ranges::any_of(own_folded_, [&](const std::string& label) { return matches_glob(folded, label); });
  }

  // `pattern` still covers the other labels that it matches. Those that jobs request are declared individually.
  void keep_requested_labels(const Located<std::string>& pattern) {
    budget_.consume_work(imported_.requested_labels.size() * cost::value, pattern.location.span);
    for (const std::string& label : imported_.requested_labels) {
      if (has_placeholder(label) || !matches_glob(pattern.value, label) || needs_no_runner(label)) continue;
      if (!own_folded_.contains(fold_case(label)))
        add_unique(imported_.externals, {{escape_glob(label), pattern.location}});
    }
  }

  void add_unique(std::vector<ImportedExternal>& list, ImportedExternal external) {
    const auto [entry, is_new] = indices_.try_emplace(external.pattern.value, list.size());
    if (is_new) return list.push_back(std::move(external));
    append_comments(list[entry->second].comments, external.comments);
  }

  ImportedFleet& imported_;
  Budget& budget_;
  std::unordered_set<std::string_view> own_;
  std::unordered_set<std::string> own_folded_;
  std::unordered_map<std::string, std::size_t> indices_;  // No pattern is in both lists.
};

}  // namespace

Id<ImportedRunner> ImportedFleet::intern_runner(std::string_view name, Span span, Context& context) {
  if (const auto known = find_runner(name)) return *known;
  check_imported_name(name, span, context);
  if (runners.size() == limits::nodes) {
    throw LimitExceeded(span, fmt::format("there are more than {} runners", format_with_separators(limits::nodes)));
  }
  name = copy_to_arena(names_, name);
  return runner_ids_[name] = runners.add_row({name, span});
}

Id<ImportedLabel> ImportedFleet::intern_label(std::string_view name, Span span, Context& context) {
  if (const auto known = find_label(name)) return *known;
  check_imported_name(name, span, context);
  name = copy_to_arena(names_, name);
  return label_ids_[name] = labels.add_row({name, span});
}

std::optional<Id<ImportedRunner>> ImportedFleet::find_runner(std::string_view name) const {
  return find_id(runner_ids_, name);
}

std::optional<Id<ImportedLabel>> ImportedFleet::find_label(std::string_view name) const {
  return find_id(label_ids_, name);
}

void ImportedFleet::reserve_runners(std::size_t count) {
  const std::size_t maximum = std::min(runners.size() + count, limits::nodes);
  runner_ids_.reserve(maximum);
  runners.reserve(maximum);
}

bool check_imported_name(std::string_view name, Span span, Context& context) {
  // `import` would print the name unescaped to a terminal, as part of the fleet source.
  if (!name.empty() && std::ranges::none_of(name, is_yaml_control)) return true;
  context.diagnostics
      .add_diagnostic(Code::BadValue, span, name, "a name cannot be empty, or contain a newline or a control character")
      .set_help("correct it in this file");
  return false;
}

void finalize_import(ImportedFleet& imported, Context& context) {
  group_runners(imported);
  std::vector<ImportedPool*> pools;
  pools.reserve(imported.pools.size());
  for (ImportedPool& pool : imported.pools) pools.push_back(&pool);
  const std::set<const ImportedPool*> duplicates = assign_pool_names(pools, context.diagnostics);
  std::erase_if(imported.pools, [&](const ImportedPool& pool) { return duplicates.contains(&pool); });
  std::vector<std::string*> names;
  for (ImportedMachine& machine : imported.machines) names.push_back(&machine.name.value);
  make_names_unique(names);
  if (!imported.externals.empty()) ExternalClassifier(imported, context.budget).classify_externals();
}

}  // namespace fleetc
