#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_set>

#include "compiler/analysis/import/import.h"
#include "compiler/plugin/pool_fields.h"
#include "fleetc/nodes.h"
#include "grammar/syntax_text.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

using CommentLines = std::vector<std::string_view>;
using FieldList = std::vector<FieldSource>;

// A runner is listed under several labels, often with the same comment each time.
CommentLines deduplicate_comments(const CommentLines& lines) {
  if (lines.size() < 2) return lines;
  CommentLines kept;
  std::unordered_set<std::string_view> seen;
  for (const std::string_view line : lines) {
    if (line == "#" || seen.insert(line).second) kept.push_back(line);
  }
  return kept;
}

// Different comments beside one element stay separate comments, because a joined description would equal none of them.
bool has_description(const AttachedComments& attached) { return deduplicate_comments(attached.trailing).size() == 1; }

FieldList add_description(FieldList fields, const AttachedComments& attached) {
  if (has_description(attached)) fields.push_back({"description", {write_string(attached.trailing.front())}});
  return fields;
}

FieldSource format_pool_field(const PoolField& field) {
  FieldSource result{field.name, {}, field.form == PoolField::Form::List};
  for (const Located<std::string>& item : field.items) result.items.push_back(write_text(item.value));
  if (field.form != PoolField::Form::Pairs) return result;
  std::vector<std::string> pairs;
  for (std::size_t i = 0; i < result.items.size(); i += 2) {
    pairs.push_back(fmt::format("{} = {}", result.items[i], result.items[i + 1]));
  }
  return {field.name, {fmt::format("{{ {} }}", fmt::join(pairs, ", "))}};
}

class SupplyWriter {
 public:
  SupplyWriter(const ImportedFleet& imported, FleetText& text)
      : imported_(imported), text_(text), is_label_seen_(imported.labels.size()) {}

  void write_declarations() {
    text_.add_comments(imported_.leading_comments.leading);
    text_.end_paragraph();
    for (const ImportedMachine& machine : imported_.machines) write_machine(machine);
    text_.end_paragraph();
    for (const ImportedPool& pool : imported_.pools) {
      if (pool.runners.empty()) {
        write_autoscaled_pool(pool);
      } else {
        write_named_pool(pool);
      }
    }
    text_.end_paragraph();
    for (const ImportedLabel& label : imported_.labels) write_label(label);
    text_.end_paragraph();
    for (const ImportedPool& pool : imported_.pools) write_node_notes(pool);
    text_.end_paragraph();
    for (const ImportedExternal& external : imported_.externals) {
      text_.add_declaration("external " + write_text(external.pattern.value), add_description({}, external.comments),
                            collect_comment_lines(external.comments));
    }
    text_.end_paragraph();
  }

 private:
  // Returns the comments in `attached` that are not a description. The views are valid as long as this writer.
  CommentLines collect_comment_lines(const AttachedComments& attached) {
    CommentLines lines = attached.leading;
    if (has_description(attached)) return lines;
    for (const std::string_view comment : deduplicate_comments(attached.trailing)) {
      lines.emplace_back(comment_storage_.emplace_back(fmt::format("# {}", comment)));
    }
    return lines;
  }

  std::vector<std::string> format_hostlists(std::span<const Id<ImportedRunner>> runners) const {
    constexpr std::size_t max_runs_per_line = 12;
    Hostlist runs;
    for (const Id<ImportedRunner> runner : runners)
      append_run(runs, NameRun::parse_name(imported_.runners[runner].name));
    std::vector<std::string> result;
    for (const auto line : std::views::chunk(runs, max_runs_per_line)) {
      for (const std::string& hostlist : fold_hostlists(line)) result.push_back(write_hostlist(hostlist));
    }
    return result;
  }

  void write_machine(const ImportedMachine& machine) {
    const auto& [usable_memory, gpus, arch] = machine.hardware;
    FieldList fields;
    if (arch) fields.push_back({"arch", {std::string(to_string(*arch))}});
    fields.push_back({"gpus", {format_with_separators(gpus)}});
    if (usable_memory) fields.push_back({"usable-memory", {format_with_separators(usable_memory->mib) + "MiB"}});
    text_.add_declaration("machine " + write_text(machine.name.value), add_description(fields, machine.comments),
                          collect_comment_lines(machine.comments));
  }

  void write_autoscaled_pool(const ImportedPool& pool) {
    const FieldList fields = transform_to_vector(get_pool_fields(pool), format_pool_field);
    std::vector<std::string> comments = pool.comments;
    for (const UnknownField& unknown : pool.unknown) {
      comments.push_back(
          escape_unprintable(fmt::format("# `{}` is not known, because {}.", unknown.field, unknown.reason)));
    }
    text_.add_declaration("pool " + write_text(pool.name.value), fields,
                          CommentLines(comments.begin(), comments.end()));
  }

  static bool needs_declaration(const ImportedLabel& label) {
    return !label.subset.empty() || has_description(label.comments);
  }

  // A pool gets the comments of its runners, and those of each undeclared label that it is the first to carry.
  CommentLines collect_pool_comments(const ImportedPool& pool) {
    CommentLines lines;
    const auto add_comments = [&](const AttachedComments& attached) {
      lines.append_range(collect_comment_lines(attached));
    };
    for (const Located<std::string>& name : pool.labels) {
      const Id<ImportedLabel> label = *imported_.find_label(name.value);
      if (!is_label_seen_[label] && !needs_declaration(imported_.labels[label]))
        add_comments(imported_.labels[label].comments);
      is_label_seen_[label] = true;
    }
    for (const Id<ImportedRunner> runner : pool.runners) add_comments(imported_.runners[runner].comments);
    if (imported_.runners[pool.runners.front()].traits.ephemeral) {
      lines.emplace_back("# These runners are ephemeral. If their names change, replace `nodes` with `max`.");
    }
    return deduplicate_comments(lines);
  }

  void write_named_pool(const ImportedPool& pool) {
    const ImportedRunner& first = imported_.runners[pool.runners.front()];
    FieldList fields = {{"nodes", format_hostlists(pool.runners)}};
    for (const PoolField& field : get_pool_fields(pool)) {
      fields.push_back(format_pool_field(field));
      if (field.name != "labels" || !first.machine) continue;
      fields.push_back({"machine", {write_text(imported_.machines[*first.machine].name.value)}});
    }
    if (first.traits.name_label) fields.push_back({"name-labels", {"true"}});
    fields.push_back({"slots", {"true"}});
    text_.add_declaration("pool " + write_text(pool.name.value), fields, collect_pool_comments(pool));
  }

  void write_label(const ImportedLabel& label) {
    if (!needs_declaration(label)) return;
    FieldList fields;
    if (!label.subset.empty()) fields.push_back({"nodes", format_hostlists(label.subset)});
    text_.add_declaration("label " + write_text(label.name), add_description(fields, label.comments),
                          collect_comment_lines(label.comments));
  }

  // Adjacent runners with the same comment share a declaration.
  void write_node_notes(const ImportedPool& pool) {
    const auto get_note = [this](Id<ImportedRunner> runner) {
      return deduplicate_comments(imported_.runners[runner].comments.trailing);
    };
    for (auto first = pool.runners.begin(); first != pool.runners.end();) {
      const CommentLines note = get_note(*first);
      const auto last =
          std::find_if(first, pool.runners.end(), [&](Id<ImportedRunner> runner) { return get_note(runner) != note; });
      if (note.size() == 1) {
        const FieldList fields = add_description({}, imported_.runners[*first].comments);
        for (const std::string& hostlist : format_hostlists({first, last}))
          text_.add_declaration("node " + hostlist, fields);
      }
      first = last;
    }
  }

  const ImportedFleet& imported_;
  FleetText& text_;
  Table<bool, ImportedLabel> is_label_seen_;
  std::deque<std::string> comment_storage_;
};

}  // namespace

void declare_supply(const ImportedFleet& imported, FleetText& text) {
  SupplyWriter(imported, text).write_declarations();
}

}  // namespace fleetc
