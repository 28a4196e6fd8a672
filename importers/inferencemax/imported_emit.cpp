#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "grammar/syntax_text.h"
#include "importers/inferencemax/conventions.h"
#include "importers/inferencemax/reader.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

class MapEmitWriter {
 public:
  MapEmitWriter(const RunnerMapFile& map, const ImportedFleet& imported, Context& context)
      : map_(map),
        imported_(imported),
        context_(context),
        start_(Span::from_offsets(map.document.get_root().get_span().file, 0, 0)) {}

  void declare_emit(std::string_view path, FleetText& text) && {
    fields_.push_back({"path", {write_text(path)}});
    if (map_.layout != MapLayout::Labels) fields_.push_back({"layout", {std::string(get_layout_name(map_.layout))}});
    add_pools();
    add_except_field();
    if (map_.layout == MapLayout::Labels) add_hardware();
    // A map with cluster records is always edited in place, which keeps its order.
    if (map_.layout != MapLayout::Clusters) add_order();
    text.add_declaration("emit inferencemax", fields_);
  }

 private:
  using Names = std::vector<std::string_view>;

  bool is_listed(Id<ImportedRunner> runner) const {
    return std::ranges::binary_search(imported_.runners[runner].traits.rosters, start_.file);
  }

  // A map has only named runners, so autoscaled pools need not be excluded.
  void add_pools() {
    FieldSource pools{"pools", {}, true};
    bool lists_all = true;
    for (const ImportedPool& pool : imported_.pools) {
      if (pool.runners.empty()) continue;
      if (is_listed(pool.runners.front())) {
        pools.items.push_back(write_text(pool.name.value));
      } else {
        lists_all = false;
      }
    }
    if (!lists_all) fields_.push_back(std::move(pools));
  }

  // Excludes the labels that other files assign to this map's runners.
  void add_except_field() {
    Table<const YamlEntry*, ImportedLabel> map_entries(imported_.labels.size());
    for (const YamlEntry& label : map_.labels) map_entries[*imported_.find_label(label.key.get_text())] = &label;
    Names except;
    for (const Id<ImportedLabel> id : imported_.labels.get_ids()) {
      const ImportedLabel& label = imported_.labels[id];
      context_.budget.consume_work(label.members.size() * cost::step, start_);
      const auto members = std::ranges::count_if(label.members, [this](auto runner) { return is_listed(runner); });
      if (map_entries[id] == nullptr) {
        if (members > 0) except.push_back(label.name);
      } else if (members > std::ssize(map_entries[id]->value.get_items())) {
        context_.diagnostics
            .add_diagnostic(Code::Duplicate, map_entries[id]->key.get_use_span(), label.name,
                            fmt::format("another map gives {} to more of this map's runners", quote_code(label.name)))
            .set_help("the fleet joins the two lists; delete the map that is out of date, then import again")
            .severity = Severity::Warning;
      }
    }
    add_patterns("except", except);
  }

  // The `cluster:*` pattern is always kept, so that a cluster that is added later gets a hardware entry.
  void add_hardware() {
    std::unordered_set<std::string_view> entries;
    for (const RunnerMapFile::HardwareEntry& entry : map_.hardware) entries.insert(entry.yaml_entry->key.get_text());
    Names with_entry;
    Names without_entry;
    for (const YamlEntry& label : map_.labels) {
      const std::string_view name = label.key.get_text();
      const bool is_cluster = name.starts_with(cluster_prefix);
      if (entries.contains(name) != is_cluster) (is_cluster ? without_entry : with_entry).push_back(name);
    }
    add_patterns("hardware", with_entry);
    if (!with_entry.empty())
      fields_.back().items.insert(fields_.back().items.begin(), fmt::format("{}*", cluster_prefix));
    add_patterns("no-hardware", without_entry);
  }

  // A fleet orders its labels by first use. This lists the shortest prefix of the map's labels after which the two
  // orders agree.
  void add_order() {
    std::unordered_map<std::string_view, std::size_t> first_use;
    for (const ImportedPool& pool : imported_.pools) {
      for (const Located<std::string>& label : pool.labels) first_use.try_emplace(label.value, first_use.size());
    }
    for (const ImportedLabel& label : imported_.labels) first_use.try_emplace(label.name, first_use.size());
    const auto get_first_use = [&](std::size_t label) { return first_use[map_.labels[label].key.get_text()]; };
    std::size_t ordered_count = map_.labels.empty() ? 0 : map_.labels.size() - 1;
    while (ordered_count > 0 && get_first_use(ordered_count - 1) < get_first_use(ordered_count)) --ordered_count;
    if (ordered_count == 0) return;
    fields_.push_back({"order", {}, true});
    for (const YamlEntry& label : map_.labels.first(ordered_count))
      fields_.back().items.push_back(write_text(label.key.get_text()));
  }

  // Patterns have no escapes, so a literal `*` in a label is approximated by `?`.
  void add_patterns(std::string_view field, const Names& labels) {
    if (labels.empty()) return;
    fields_.push_back({field, {}, true});
    for (const std::string_view label : labels) {
      std::string pattern(label);
      std::ranges::replace(pattern, '*', '?');
      fields_.back().items.push_back(write_text(pattern));
      if (has_wildcard(pattern)) check_pattern(field, pattern, label, labels);
    }
  }

  void check_pattern(std::string_view field, std::string_view pattern, std::string_view label,
                     const Names& expected_labels) {
    context_.budget.consume_work(imported_.labels.size() * cost::match, start_);
    for (const ImportedLabel& other : imported_.labels) {
      if (other.name == label || !matches_pattern(pattern, other.name)) continue;
      context_.budget.consume_work(expected_labels.size() * cost::step, start_);
      if (std::ranges::contains(expected_labels, other.name)) continue;
      context_.diagnostics
          .add_diagnostic(Code::BadValue, start_, label,
                          fmt::format("the emit's `{}` cannot pick label {} without {}", field, quote_code(label),
                                      quote_code(other.name)))
          .set_help("`*` and `?` are wildcards there: rename the label, then import again")
          .severity = Severity::Warning;
      return;
    }
  }

  const RunnerMapFile& map_;
  const ImportedFleet& imported_;
  Context& context_;
  Span start_;
  std::vector<FieldSource> fields_;
};

}  // namespace

void declare_map_emit(const RunnerMapFile& map, const ImportedFleet& imported, std::string_view path, FleetText& text,
                      Context& context) {
  MapEmitWriter(map, imported, context).declare_emit(path, text);
}

}  // namespace fleetc
