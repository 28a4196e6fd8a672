#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "compiler/output/yaml/output_file.h"
#include "emitters/inferencemax/map_emitter.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

std::string append_until_date(std::string text, const std::optional<Date>& until) {
  if (until) text += fmt::format("{}until {}", text.empty() ? "" : ", ", to_string(*until));
  return text;
}

// The comment on each node that has a `node` declaration.
class NodeComments {
 public:
  explicit NodeComments(const Fleet& fleet) {
    for (const NodeNote& note : fleet.node_notes) {
      std::string text = note.host.empty() ? "" : "host " + note.host;
      if (!note.description.empty()) text += (text.empty() ? "" : ", ") + note.description;
      text = append_until_date(text, note.until);
      if (text.empty()) continue;
      texts_.push_back(std::move(text));
      for (const NodeRange& range : note.nodes) ranges_.emplace_back(range, texts_.size() - 1);
    }
    std::ranges::sort(ranges_);
  }

  // Returns the leading nodes of `range` that share one comment, and that comment.
  std::pair<NodeRange, std::string_view> find_leading_range(NodeRange range) const {
    const auto next =
        std::ranges::upper_bound(ranges_, range.first, {}, [](const auto& entry) { return entry.first.last; });
    if (next == ranges_.end()) return {range, ""};
    if (next->first.first > range.first) return {{range.first, std::min(range.last, next->first.first)}, ""};
    return {{range.first, std::min(range.last, next->first.last)}, texts_[next->second]};
  }

 private:
  std::vector<std::string> texts_;
  std::vector<std::pair<NodeRange, std::size_t>> ranges_;
};

using Segments = std::span<const Fleet::Segment>;

class MapDataBuilder {
 public:
  MapDataBuilder(const Fleet& fleet, const RunnerMap& map, Budget& budget)
      : fleet_(fleet), map_(map), budget_(budget), comments_(fleet) {}

  // The first children are the labels that `order` names.
  YamlData build_labels(std::span<const std::string> order) {
    const std::unordered_set<std::string_view> ordered_names(order.begin(), order.end());
    YamlData labels = make_yaml_data(YamlData::Kind::Map, labels_key);
    for (const RunnerMap::Members& members : map_.labels) {
      const Label& label = fleet_.labels[members.label];
      YamlData list = make_yaml_data(YamlData::Kind::List, label.name, label.description);
      for (Segments rest = members.segments; !rest.empty();)
        add_pool(take_equal_segments(rest, &RunnerClass::pool), list);
      if (members.in_service.empty()) {
        // InferenceMAX rejects an empty list, so only the drain comments of the label are written.
        for (const YamlData& drain : list.children) {
          labels.children.push_back(
              make_yaml_data(YamlData::Kind::CommentLine, label.name, label.name + ": " + drain.comment));
        }
      } else {
        labels.children.push_back(std::move(list));
      }
      if (ordered_names.contains(label.name)) labels.ordered_count = labels.children.size();
    }
    return labels;
  }

  YamlData build_hardware() const {
    YamlData hardware = make_yaml_data(YamlData::Kind::Map, hardware_key);
    for (const RunnerMap::HardwareEntry& entry : map_.hardware) {
      hardware.children.emplace_back(make_yaml_data(YamlData::Kind::Map, fleet_.labels[entry.label].name)).children = {
          make_yaml_scalar(memory_key, entry.memory.mib), make_yaml_scalar(gpus_key, entry.gpus)};
    }
    return hardware;
  }

 private:
  void add_pool(Segments segments, YamlData& list) {
    while (!segments.empty()) {
      const std::optional<DrainId> id = fleet_.classes[segments.front().runners].drain;
      const NodeSet nodes = normalize_ranges(
          transform_to_vector(take_equal_segments(segments, &RunnerClass::drain), &Fleet::Segment::nodes));
      if (!id) {
        for (const NodeRange& range : nodes) add_nodes(range, list);
        continue;
      }
      const Drain& drain = fleet_.drains[*id];
      const Hostlist names = fleet_.nodes.get_hostlist(nodes);
      const std::string comment = fmt::format("{} drained: {}", fmt::join(fold_hostlists(names), ", "), drain.reason);
      add_child(list, make_yaml_data(YamlData::Kind::CommentLine, names.front().get_name(),
                                     append_until_date(comment, drain.until)));
    }
  }

  void add_nodes(NodeRange range, YamlData& list) {
    while (!range.empty()) {
      const auto [subrange, comment] = comments_.find_leading_range(range);
      for (NameRun& names : fleet_.nodes.get_hostlist({&subrange, 1}))
        add_child(list, make_yaml_items(std::move(names), comment));
      range.first = subrange.last;
    }
  }

  void add_child(YamlData& list, YamlData child) {
    budget_.consume_work(cost::name_run +
                         (child.names.get_name_length() + child.comment.size()) / cost::bytes_per_unit);
    list.children.push_back(std::move(child));
  }

  // Removes and returns the leading `segments` whose runner classes have the same value of `member`.
  template <class Member>
  Segments take_equal_segments(Segments& segments, Member RunnerClass::* member) const {
    const auto get_member = [&](std::size_t index) { return fleet_.classes[segments[index].runners].*member; };
    std::size_t count = 1;
    while (count < segments.size() && get_member(count) == get_member(0)) ++count;
    return std::exchange(segments, segments.subspan(count)).first(count);
  }

  const Fleet& fleet_;
  const RunnerMap& map_;
  Budget& budget_;
  NodeComments comments_;
};

}  // namespace

OwnedPath get_owned_path(MapLayout layout) {
  return layout == MapLayout::Clusters ? OwnedPath(&labels_key, 1) : OwnedPath();
}

YamlData build_cluster_records(const Fleet& fleet, const RunnerMap& map) {
  YamlData records = make_partial_mapping(clusters_key);
  for (const RunnerMap::ClusterHardware& cluster : map.clusters) {
    const std::string_view label = fleet.labels[cluster.label].name;
    YamlData& record = records.children.emplace_back(make_partial_mapping(label.substr(cluster_prefix.size())));
    if (cluster.gpus) record.children.push_back(make_yaml_scalar(gpus_key, *cluster.gpus));
    if (cluster.memory) record.children.push_back(make_yaml_scalar(memory_key, cluster.memory->mib));
    if (cluster.arch) record.children.push_back(make_yaml_scalar(arch_key, format_cluster_arch(*cluster.arch)));
  }
  return records;
}

std::string write_runner_map(const RunnerMap& map, const MapFields& fields, const Emit& emit, const Fleet& fleet,
                             std::string_view header, CompileContext& context) {
  MapDataBuilder builder(fleet, map, context.budget);
  YamlOutput output{.fleet = fleet, .owned_path = get_owned_path(map.layout), .header = header};
  if (map.layout == MapLayout::Flat) {
    output.data = builder.build_labels(fields.order);
    output.default_style.list_indent = 0;
    return render_whole_yaml(output, emit, context);
  }
  output.data.children.push_back(builder.build_labels(fields.order));
  if (map.layout == MapLayout::Labels) {
    if (!map.hardware.empty()) output.data.children.push_back(builder.build_hardware());
    return render_whole_yaml(output, emit, context);
  }
  output.data.is_partial = true;
  YamlData& records = output.data.children.emplace_back(build_cluster_records(fleet, map));
  const std::optional<FileId> file = load_partial_yaml(output, emit, context);
  if (!file) return {};
  // Duplicate keys in the launcher settings are not reported, because fleetc does not own those settings.
  Diagnostics parse_diagnostics;
  const auto document =
      read_yaml(context.sources[*file], *file, {.last_key_wins = true}, parse_diagnostics, context.budget);
  if (!document) {
    context.diagnostics.merge_from(std::move(parse_diagnostics));
    return {};
  }
  // A record needs launcher settings that the fleet does not have, so none is ever added.
  std::unordered_set<std::string_view> record_names;
  for (const YamlEntry& record : document->get_root().find_entries(clusters_key))
    record_names.insert(record.key.get_text());
  std::erase_if(records.children, [&](const YamlData& record) { return !record_names.contains(record.get_key()); });
  return render_partial_yaml(output, *file, *document, emit, context);
}

}  // namespace fleetc
