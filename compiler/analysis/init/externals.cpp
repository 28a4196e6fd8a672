#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "compiler/analysis/init/steps.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/reader.h"
#include "compiler/routing/external_labels.h"
#include "fleetc/routing.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// These providers start a runner for each job that names such a label, and parse the job's other labels as settings.
constexpr auto provider_prefixes = std::to_array<std::string_view>({"codebuild-", "1ES.Pool="});

// Settings of a 1ES pool, which select no runner without a `1ES.Pool=` label.
constexpr std::string_view pool_parameter_prefix = "1ES.";

// Replaces each placeholder in a declared label. Unlike `*`, it matches no label that a job spells out.
constexpr std::string_view unknown_marker = "<unknown>";

constexpr std::size_t max_omitted_letters = 2;

constexpr auto unconfirmed_heading = std::to_array<std::string_view>(
    {"# Unconfirmed: jobs ask for these, but no file says that they exist. Remove each mistake, and confirm the rest.",
     "# Replace your own runners with pools, as in `pool gpu { os = linux, max = 4, labels = [a, b] }`."});

bool has_prefix_ignoring_case(std::string_view label, std::string_view prefix) {
  return equals_ignoring_case(label.substr(0, prefix.size()), prefix);
}

bool has_provider_prefix(std::string_view label) {
  return std::ranges::any_of(provider_prefixes, std::bind_front(has_prefix_ignoring_case, label));
}

// Returns whether the reader of a format may resolve `label` without an `external`.
bool is_served_by_format(const TrialCompiler& compiler, std::string_view label) {
  return std::ranges::any_of(compiler.formats->get_formats(), [&](const Format* format) {
    return format->reader != nullptr && format->reader->serves_label(label);
  });
}

// Whether `label` is `hosted` with the digits of an earlier version, as `ubuntu-22.40` is of `ubuntu-24.04`.
bool is_earlier_version(std::string_view label, std::string_view hosted) {
  const auto is_equivalent = [](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); };
  return label < hosted && std::ranges::equal(label, hosted, is_equivalent);
}

// Returns the GitHub-hosted label that the custom `label` is most likely a misspelling of. A later version may be an
// image that is newer than the table, and a suffix, as in `ubuntu-latest-m`, is the usual name of a larger runner.
std::optional<std::string> find_misspelled_hosted_label(std::string_view label) {
  const std::string folded = fold_case(label);
  std::vector<std::string_view> names;
  for (const HostedLabel& hosted : get_hosted_labels()) {
    if (!hosted.is_larger && !folded.starts_with(std::string(hosted.name) + '-')) names.push_back(hosted.name);
  }
  if (auto suggestion = suggest_name(label, names)) return suggestion;
  if (std::ranges::none_of(names, std::bind_front(is_earlier_version, folded))) return std::nullopt;
  return find_similar_name(label, names);
}

bool is_custom_label(std::string_view label) { return !is_default_label(label) && !find_hosted_status(label); }

// An organisation names its larger runners itself, most often by their image and size, as in `ubuntu-22.04-32-cores`.
bool is_larger_runner_name(std::string_view label) {
  const std::string folded = fold_case(label);
  const std::size_t unit = folded.rfind("core");
  if (unit == std::string::npos || unit == 0 || folded.contains('*')) return false;
  const std::size_t number = folded.find_last_not_of("-_", unit - 1);
  return number != std::string::npos && is_digit(folded[number]) &&
         (folded.contains("ubuntu") || folded.contains("windows"));
}

// Returns a glob that matches `label` for any value of its placeholders.
std::string make_label_glob(std::string_view label) { return format_label(escape_glob(label)); }

// Returns a glob of the first `length` bytes of `label`, followed by wildcards. A `*` does not match a `/`, so there is
// one for each remaining path segment.
std::string make_prefix_glob(std::string_view label, std::size_t length) {
  if (length == 0 || length >= label.size()) return make_label_glob(label);
  std::string glob = make_label_glob(label.substr(0, length));
  if (!has_placeholder(label.substr(length - 1, 1))) glob += '*';
  for (auto slashes = std::ranges::count(label.substr(length), '/'); slashes > 0; --slashes) glob += "/*";
  return glob;
}

// Returns `gpu-<unknown>` for `gpu-${{ vars.SIZE }}`. With that `external` the job is unchecked and not an error.
std::string make_marked_glob(std::string_view label) {
  std::string glob;
  for (const char& c : escape_glob(label)) glob += placeholders.contains(c) ? unknown_marker : std::string_view(&c, 1);
  return glob;
}

// Whether `label` is a literal prefix that continues with the run id.
bool is_per_run_label(std::string_view label) {
  const std::size_t offset = label.find_first_of(placeholders);
  return offset != std::string_view::npos && offset > 0 && label[offset] == run_id_placeholder;
}

// Returns `codebuild-ci-*` for a per-run label. Any other label gets no wildcard.
std::string make_provider_glob(std::string_view label) {
  return is_per_run_label(label) ? make_prefix_glob(label, label.find(run_id_placeholder)) : make_marked_glob(label);
}

// `image:*` for `image:arm-3.0`.
std::string make_parameter_glob(std::string_view label) {
  return make_prefix_glob(label, label.find_first_of("=:") + 1);
}

// A glob of only wildcards and separators would match every label.
bool is_declarable_glob(std::string_view glob) {
  return glob.find_first_not_of("*-_./=: ") != std::string_view::npos && escape_unprintable(glob) == glob;
}

class ExternalFinder {
 public:
  ExternalFinder(const std::string& fleet, const WorkflowRequests& requests, const RunnerInventory& list,
                 const TrialCompiler& compiler)
      : fleet_(fleet), requests_(requests), list_(list), compiler_(compiler) {
    for (const Demand& demand : requests.demands) {
      for (const Located<std::string>& label : demand.labels) ++use_counts_[label.value];
    }
    for (const std::string& label : list.pool_labels) folded_pool_labels_.insert(fold_case(label));
  }

  RequiredExternals collect_externals() && {
    for (const Demand& demand : requests_.demands) add_labels(demand);
    const Compilation compilation = compiler_.compile_source(fleet_ + format_externals());
    for (const Diagnostic& diagnostic : compilation.diagnostics) add_diagnosed_label(diagnostic);
    // If pools declare no group, an external group would exempt their jobs from the checks.
    if (compilation.fleet.pools.empty()) add_groups();

    std::vector<std::string> parts;
    if (!hosted_.empty()) parts.push_back(format_count(std::ssize(hosted_), "hosted label"));
    if (!unconfirmed_.empty()) parts.push_back(format_count(std::ssize(unconfirmed_), "unconfirmed external"));
    return {format_externals(), parts.empty() ? "" : format_list(parts) + " that jobs ask for"};
  }

 private:
  struct UnconfirmedExternal {
    bool is_label = false;
    bool is_group = false;
    std::set<std::string> parameters;
    std::string comment;
  };

  // Returns null if `glob` cannot be declared.
  UnconfirmedExternal* add_label(const std::string& glob) {
    if (!is_declarable_glob(glob)) return nullptr;
    UnconfirmedExternal& external = unconfirmed_[glob];
    external.is_label = true;
    return &external;
  }

  void add_plain_label(const std::string& label) {
    const std::string glob = escape_glob(label);
    if (unconfirmed_.contains(glob) || omitted_.contains(label)) return;
    const std::vector<std::string_view> pool_labels(std::from_range, list_.pool_labels);
    std::optional<std::string> similar = find_similar_name(label, pool_labels);
    if (similar && is_larger_runner_name(label)) similar.reset();
    if (!similar && !is_requested_as_self_hosted(label)) similar = find_misspelled_hosted_label(label);
    if (similar) {
      omitted_[label] = escape_unprintable(
          fmt::format("# Not declared: {} may be a misspelling of {}.", quote_code(label), quote_code(*similar)));
    } else if (UnconfirmedExternal* external = add_label(glob)) {
      external->comment = format_misspelling_note(label);
    }
  }

  // A pattern such as `gpu-*` must not match a label of a pool or of another job, since it would hide their typos.
  void add_per_run_label(std::string_view label) {
    const std::string glob = make_provider_glob(label);
    const auto is_matched = [folded = fold_case(glob)](std::string_view other) {
      return !has_placeholder(other) && matches_glob(folded, fold_case(other));
    };
    if (std::ranges::none_of(list_.pool_labels, is_matched) && std::ranges::none_of(requests_.labels, is_matched) &&
        std::ranges::none_of(get_hosted_labels(), is_matched, &HostedLabel::name))
      add_label(glob);
  }

  void add_labels(const Demand& demand) {
    const auto find_label = [&demand](const auto& predicate) -> const std::string* {
      const auto found = std::ranges::find_if(demand.labels, predicate, &Located<std::string>::value);
      return found == demand.labels.end() ? nullptr : &found->value;
    };
    // The other labels of a job that names a pool must be that pool's, and an `external` would disable that check.
    const auto is_pool_label = [this](std::string_view label) {
      return !is_default_label(label) && folded_pool_labels_.contains(fold_case(label));
    };
    if (find_label(std::bind_front(is_served_by_format, std::cref(compiler_))) != nullptr ||
        find_label(is_pool_label) != nullptr)
      return;
    const bool is_dynamic = find_label(has_placeholder) != nullptr;
    if (const std::string* provider = find_label(has_provider_prefix)) {
      if (!list_.is_complete || is_dynamic) add_provider(*provider, demand);
      return;
    }
    if (list_.is_complete) return;
    if (find_label(std::bind_back(has_prefix_ignoring_case, pool_parameter_prefix)) != nullptr) {
      if (is_dynamic) add_provider(std::string(provider_prefixes.back()) + unknown_placeholder, demand);
      return;
    }
    for (const auto& [label, location] : demand.labels) {
      declarable_labels_.emplace(format_label(label), label);
      if (is_per_run_label(label)) add_per_run_label(label);
      if (!has_placeholder(label) && is_custom_label(label)) add_plain_label(label);
    }
  }

  void add_provider(std::string_view provider, const Demand& demand) {
    UnconfirmedExternal* external = add_label(make_provider_glob(provider));
    for (const auto& [label, location] : demand.labels) {
      if (external == nullptr || label == provider || is_default_label(label)) continue;
      if (std::string glob = make_parameter_glob(label); is_declarable_glob(glob))
        external->parameters.insert(std::move(glob));
    }
  }

  // Only compiling shows which hosted labels need an `external`, and which labels with placeholders have no match.
  void add_diagnosed_label(const Diagnostic& diagnostic) {
    if (diagnostic.code != Code::LabelUnknown && diagnostic.code != Code::LabelUnlisted) return;
    const std::string& label = diagnostic.subject;
    const std::optional<HostedStatus> hosting = find_hosted_status(label);
    const auto declarable = declarable_labels_.find(label);
    const bool is_declarable = declarable != declarable_labels_.end();
    if (hosting ? hosting == HostedStatus::Larger : is_larger_runner_name(label)) {
      add_label(escape_glob(label));
      return;
    }
    if (hosting && diagnostic.code == Code::LabelUnlisted) {
      hosted_.insert(label);
    } else if (hosting) {
      const bool may_exist = is_declarable || std::ranges::contains(list_.kept_entries, label);
      if (may_exist && is_requested_as_self_hosted(label)) add_label(escape_glob(label));
    } else if (is_declarable && has_placeholder(declarable->second)) {
      if (UnconfirmedExternal* external = add_label(make_marked_glob(declarable->second)))
        external->comment =
            "# Part of this label is known only at run time. Declare the labels that it can be instead.";
    } else if (!list_.is_complete && diagnostic.code == Code::LabelUnlisted) {
      add_label(escape_glob(label));
    }
  }

  // Self-hosted runners may be named after GitHub's images, as in `[self-hosted, ubuntu-20.04]`, and are not retired.
  // GitHub's standard runners are in no group and have no custom label.
  bool is_requested_as_self_hosted(std::string_view label) const {
    return std::ranges::any_of(requests_.demands, [label](const Demand& demand) {
      const auto matches_label = [&](const auto& each) { return equals_ignoring_case(each.value, label); };
      const auto is_self_hosted = [&](const auto& each) {
        return !matches_label(each) && !find_hosted_status(each.value);
      };
      return std::ranges::any_of(demand.labels, matches_label) &&
             (demand.group || std::ranges::any_of(demand.labels, is_self_hosted));
    });
  }

  void add_groups() {
    for (const Demand& demand : requests_.demands) {
      if (!demand.group || has_placeholder(demand.group->value)) continue;
      if (std::string glob = escape_glob(demand.group->value); is_declarable_glob(glob))
        unconfirmed_[glob].is_group = true;
    }
  }

  // `label` may be a typo if it is similar to one of GitHub's labels, or to one that more jobs request.
  std::string format_misspelling_note(std::string_view label) const {
    std::vector<std::string_view> others = {"self-hosted"};
    for (const HostedLabel& hosted : get_hosted_labels()) others.push_back(hosted.name);
    const std::size_t own_uses = use_counts_.contains(label) ? use_counts_.at(label) : 0;
    for (const auto& [other, uses] : use_counts_) {
      if (uses > own_uses && !has_placeholder(other) && !equals_ignoring_case(other, label)) others.push_back(other);
    }
    const std::optional<std::string> suggestion = suggest_name(label, others);
    // A name with an extra part, such as a region, is a related label and not a correction.
    if (suggestion && suggestion->size() > label.size() + max_omitted_letters) return "";
    return suggestion ? escape_unprintable(fmt::format("# This may be a misspelling of {}.", quote_code(*suggestion)))
                      : "";
  }

  static std::vector<FieldSource> make_fields(const UnconfirmedExternal& external) {
    std::vector<FieldSource> fields;
    if (external.is_group) fields.push_back({"kind", {"group"}});
    if (external.is_group && external.is_label) fields.back().items.emplace_back("label");
    if (!external.parameters.empty()) fields.push_back({"parameters", {}, true});
    for (const std::string& parameter : external.parameters) fields.back().items.push_back(write_text(parameter));
    fields.push_back({"confirmed", {"false"}});
    return fields;
  }

  std::string format_externals() const {
    FleetText text;
    if (!hosted_.empty()) {
      text.add_comments({{"# GitHub hosts these, but actionlint does not know them yet."}});
    }
    for (const std::string& label : hosted_) text.add_declaration("external " + write_text(label), {});
    if (!unconfirmed_.empty()) text.add_comments(unconfirmed_heading);
    for (const auto& [glob, external] : unconfirmed_) {
      if (!external.comment.empty()) text.add_comments({{external.comment}});
      text.add_declaration("external " + write_text(glob), make_fields(external));
      if (!external.comment.empty()) text.end_paragraph();
    }
    if (!omitted_.empty())
      text.add_comments(std::vector<std::string_view>(std::from_range, std::views::values(omitted_)));
    return text.get_text();
  }

  const std::string& fleet_;
  const WorkflowRequests& requests_;
  const RunnerInventory& list_;
  const TrialCompiler& compiler_;
  std::map<std::string_view, std::size_t> use_counts_;  // How many label sets hold each label.
  std::set<std::string> folded_pool_labels_;
  std::map<std::string, std::string> declarable_labels_;  // By their text in diagnostics.
  std::map<std::string, std::string> omitted_;            // The comment for each likely misspelling.
  std::set<std::string> hosted_;
  std::map<std::string, UnconfirmedExternal> unconfirmed_;  // By glob.
};

}  // namespace

std::vector<std::string> list_linter_labels(const WorkflowRequests& requests, const GeneratedReads& reads,
                                            const TrialCompiler& compiler) {
  std::vector<std::string> labels = requests.unreachable_labels;
  std::erase_if(labels, [&](const std::string& label) {
    return !is_custom_label(label) || !is_declarable_glob(escape_glob(label)) || is_served_by_format(compiler, label) ||
           std::ranges::contains(reads.pool_labels, label) || find_misspelled_hosted_label(label);
  });
  return labels;
}

RequiredExternals find_externals(const std::string& fleet, const WorkflowRequests& requests,
                                 const RunnerInventory& list, const TrialCompiler& compiler) {
  return ExternalFinder(fleet, requests, list, compiler).collect_externals();
}

}  // namespace fleetc
