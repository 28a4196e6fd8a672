#include "compiler/frontend/resolver.h"
#include "emitters/formats.h"
#include "emitters/inferencemax/map_emitter.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

void resolve_map_emit(const Record& record, Resolver& resolver) {
  const auto emitter = std::make_shared<MapEmitter>();
  MapFields& fields = emitter->fields;
  fields.layout = get_optional_value(record.get_value<MapLayout>("layout")).value_or(MapLayout::Labels);
  fields.except = resolver.match_labels(record.get_items("except"), true);
  fields.no_hardware = resolver.match_labels(record.get_items("no-hardware"), true);
  fields.order = record.get_texts("order");
  const std::string any_cluster = std::string(cluster_prefix) + '*';
  const Item clusters{any_cluster, {}, record.name.location};
  const BoundField* hardware_field = record.find_field("hardware");
  fields.hardware.location = hardware_field != nullptr ? hardware_field->location : record.name.location;
  for (const Item& pattern : hardware_field != nullptr ? hardware_field->items : std::span(&clusters, 1)) {
    // A fleet may request the entries of all clusters before it has any cluster.
    const std::vector<LabelId> labels = resolver.match_labels({&pattern, 1}, pattern.text != any_cluster);
    fields.hardware.value.insert(fields.hardware.value.end(), labels.begin(), labels.end());
  }
  sort_unique(fields.hardware.value);
  if (hardware_field != nullptr && hardware_field->items.empty())
    fields.no_hardware = resolver.match_labels({&clusters, 1}, false);
  resolver.add_emit(record, emitter);
}

}  // namespace

Format add_inferencemax_emitter(Format format) {
  format.emit = {
      {"Writes an InferenceMAX runner map",
       {make_choice_field(
            "layout", map_layout_names,
            "Sections beside `labels`: `clusters`, `hardware` (default: `labels`), or no sections (`flat`)"),
        make_patterns_field("except", Kind::Label, "Labels to leave out"),
        make_patterns_field("hardware", Kind::Label, "Labels that get a hardware entry (default: `cluster:*`)"),
        make_patterns_field("no-hardware", Kind::Label, "Labels that get none, although `hardware` matches them"),
        make_list({"order", Type::Label, "Labels that come first, in this order"})},
       resolve_map_emit}};
  return format;
}

}  // namespace fleetc
