// Imports GitHub's runner list: named runners, and an autoscaled pool for each label set of the ephemeral ones.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "importers/formats.h"
#include "importers/runner_list/audit.h"
#include "importers/runner_list/reader.h"
#include "support/text.h"

namespace fleetc {
namespace {

// A runner's custom labels, and the traits that its default labels imply.
struct ClassifiedLabels {
  RunnerTraits traits;
  std::vector<const RegisteredLabel*> custom;
};

ClassifiedLabels classify_labels(const RegisteredRunner& runner) {
  const auto is_self_hosted = [](const RegisteredLabel& label) {
    return equals_ignoring_case(label.name, "self-hosted");
  };
  ClassifiedLabels classified;
  RunnerTraits& traits = classified.traits;
  traits.default_labels = std::ranges::any_of(runner.labels, is_self_hosted);
  // With default labels, setting the OS would imply a label that the runner may not have.
  if (!traits.default_labels) traits.os = parse_os(runner.os);
  for (const RegisteredLabel& label : runner.labels) {
    if (traits.default_labels) {
      if (!traits.os) traits.os = parse_os(label.name);
      if (!traits.arch) traits.arch = parse_arch(label.name);
      const bool is_own_os = traits.os && traits.os == parse_os(label.name);
      if (is_self_hosted(label) || is_own_os || (traits.arch && traits.arch == parse_arch(label.name))) continue;
    }
    classified.custom.push_back(&label);
  }
  return classified;
}

// Manually chosen names end in a short number, as in `gpu-3`. Generated names end in a longer random suffix.
bool has_generated_name(const RegisteredRunner& runner) {
  constexpr std::size_t min_random_length = 5;
  const std::string_view suffix = std::string_view(runner.name).substr(runner.name.find_last_of("-_.") + 1);
  const std::string_view word = suffix.substr(0, suffix.find_last_not_of("0123456789") + 1);
  const bool is_numbered = suffix.size() > word.size() && suffix.size() - word.size() < min_random_length &&
                           std::ranges::none_of(word, is_digit) && word.size() + 1 != min_random_length;
  return runner.ephemeral && suffix.size() >= min_random_length && !is_numbered;
}

// Adds runner lists to an `GeneratedFleetSource` that already contains the rosters.
class RunnerListImporter {
 public:
  RunnerListImporter(ImportedFleet& imported, Context& context) : imported_(imported), context_(context) {
    for (const Id<ImportedLabel> label : imported.labels.get_ids()) {
      roster_labels_.emplace(fold_case(imported.labels[label].name), label);
      for (const Id<ImportedRunner> member : imported.labels[label].members) memberships_.emplace(label, member);
    }
  }

  void add_list(const RunnerList& list) {
    if (list.omitted_count > 0) report_truncated_list(list, "which the fleet will lack", context_);
    carriers_.clear();
    for (const RegisteredRunner& runner : list.runners) {
      for (const RegisteredLabel& label : runner.labels) ++carriers_[label.name];
    }
    for (const RegisteredRunner& runner : list.runners) {
      const ClassifiedLabels labels = classify_labels(runner);
      const std::optional<std::string_view> set = find_scale_set_name(runner);
      if (!imported_.find_runner(runner.name) && (set || has_generated_name(runner))) {
        add_ephemeral_runner(runner, labels, set);
      } else {
        add_named_runner(runner, labels);
      }
    }
  }

 private:
  // Runner names replace each `_` in the name of `set` with `-`. A label from another source restores the original.
  std::string find_set_label(std::string_view set) {
    const auto [known, is_new] = set_names_.try_emplace(std::string(set), set);
    if (!is_new) return known->second;
    std::vector<std::string> labels = imported_.requested_labels;
    for (const ImportedExternal& external : imported_.externals) labels.push_back(external.pattern.value);
    context_.budget.consume_work(labels.size() * cost::value);
    const auto match = std::ranges::find(labels, set, normalize_scale_set_name);
    if (match != labels.end() && !std::ranges::contains(labels, set)) known->second = *match;
    return known->second;
  }

  void add_ephemeral_runner(const RegisteredRunner& runner, const ClassifiedLabels& classified,
                            std::optional<std::string_view> set) {
    ImportedPool pool{.default_labels = classified.traits.default_labels};
    std::set<std::string> folded_labels;
    for (const RegisteredLabel* label : classified.custom) {
      if (label->name == runner.name || !folded_labels.insert(fold_case(label->name)).second) continue;
      check_imported_name(label->name, label->span, context_);
      pool.labels.push_back({label->name, label->span});
    }
    if (set && pool.labels.empty() && check_imported_name(*set, runner.span, context_)) {
      pool.labels.push_back({find_set_label(*set), runner.span});
      folded_labels = {fold_case(pool.labels.front().value)};
    }
    // A runner that has not started yet is listed without its OS.
    RunnerTraits traits = classified.traits;
    if (!traits.default_labels) traits.os.reset();
    const auto [known, is_new] = pools_.try_emplace({traits, std::move(folded_labels)}, imported_.pools.size());
    if (is_new) {
      pool.name = pool.labels.empty() ? Located<std::string>{"self-hosted", runner.span} : pool.labels.front();
      pool.unknown.push_back({"max", runner.span, "GitHub lists only the runners that exist at the moment"});
      imported_.pools.push_back(std::move(pool));
    }
    if (classified.traits.os) imported_.pools[known->second].os = {*classified.traits.os, runner.span};
    if (classified.traits.arch) imported_.pools[known->second].arch = {*classified.traits.arch, runner.span};
  }

  void add_named_runner(const RegisteredRunner& registered, const ClassifiedLabels& classified) {
    const Id<ImportedRunner> runner = imported_.intern_runner(registered.name, registered.span, context_);
    RunnerTraits& traits = imported_.runners[runner].traits;
    traits.ephemeral = registered.ephemeral;
    traits.default_labels = classified.traits.default_labels;
    traits.os = classified.traits.os;
    traits.arch = classified.traits.arch;
    for (const RegisteredLabel* label : classified.custom) {
      if (label->name == registered.name && carriers_[label->name] == 1 && !imported_.find_label(label->name)) {
        traits.name_label = true;
      } else {
        add_label(*label, runner);
      }
    }
  }

  // A roster must round-trip unchanged, so it takes precedence for its own labels and runners.
  void add_label(const RegisteredLabel& label, Id<ImportedRunner> runner) {
    const auto in_roster = roster_labels_.find(fold_case(label.name));
    const bool differs_in_case = in_roster != roster_labels_.end() && !imported_.find_label(label.name);
    const Id<ImportedLabel> id =
        differs_in_case ? in_roster->second : imported_.intern_label(label.name, label.span, context_);
    if (memberships_.contains({id, runner})) return;
    if (!imported_.labels[id].in_roster || imported_.runners[runner].traits.rosters.empty()) {
      memberships_.emplace(id, runner);
      return imported_.labels[id].members.push_back(runner);
    }
    const std::string_view name = imported_.runners[runner].name;
    context_.diagnostics
        .add_diagnostic(Code::RunnerLabels, label.span, name,
                        fmt::format("runner {} is registered with {}, but the runner map does not list it there",
                                    quote_code(name), quote_code(label.name)))
        .set_help("the fleet follows the map; give the node this label there, or take it off the runner on GitHub")
        .severity = Severity::Warning;
  }

  ImportedFleet& imported_;
  Context& context_;
  std::unordered_map<std::string, Id<ImportedLabel>> roster_labels_;  // By their names in lower case.
  std::set<std::pair<Id<ImportedLabel>, Id<ImportedRunner>>> memberships_;
  std::unordered_map<std::string_view, std::size_t> carriers_;  // How many runners of this list have each label.
  std::map<std::pair<RunnerTraits, std::set<std::string>>, std::size_t> pools_;
  std::unordered_map<std::string, std::string> set_names_;
};

class RunnerListFormatReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "GitHub's list of runners"; }
  bool may_contain_credentials() const override { return false; }

  // Concatenated pages are not one JSON value, so this searches the text. It also accepts GitHub's error responses, so
  // that they are reported as such.
  bool recognizes_file(const CandidateFile& sample) const override {
    const std::string_view text = trim_whitespace(sample.text);
    if (!text.starts_with('{') && !text.starts_with('[')) return false;
    constexpr std::string_view key = "\"runners\"";
    if (!text.contains(key)) return text.contains("\"documentation_url\"");
    const std::size_t value = text.find_first_not_of(" \t\r\n:[", text.find(key) + key.size());
    return text.contains("\"total_count\"") ||
           (value != std::string_view::npos && (text[value] == '{' || text[value] == ']'));
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    RunnerListImporter importer(imported, context);
    for (const FileId file : request.files) {
      if (const std::optional<RunnerList> list = read_runner_list(file, context)) importer.add_list(*list);
    }
  }
};

}  // namespace

Format make_runner_list_format() {
  static const RunnerListFormatReader reader;
  return {.name = "runner-list", .reader = &reader, .audit_runners = audit_runners};
}

}  // namespace fleetc
