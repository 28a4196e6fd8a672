#include "emitters/json/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/output/emit.h"
#include "compiler/output/quoting.h"
#include "compiler/output/run_text.h"
#include "fleetc/field_tables.h"
#include "support/algorithms.h"
#include "support/json.h"

namespace fleetc {
namespace {

constexpr int json_format_version = 2;

Json make_field_json(const FieldSpec& spec, FieldValue value) {
  return std::visit(
      [&]<class T>(T& alternative) -> Json {
        if constexpr (std::same_as<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::same_as<T, Fraction>) {
          return spec.type == Type::Share ? Json(to_string(alternative)) : make_json(alternative);
        } else if constexpr (std::same_as<T, Memory>) {
          return alternative.mib;
        } else if constexpr (std::same_as<T, GpuMemory>) {
          return make_json(alternative.gb);
        } else if constexpr (std::same_as<T, std::vector<Device>>) {
          nlohmann::json counts = nlohmann::json::object();
          for (const Device& device : alternative) counts[device.name] = device.count;
          return counts;
        } else if constexpr (std::same_as<T, std::vector<Tag>>) {
          nlohmann::json values = nlohmann::json::object();
          for (const Tag& tag : alternative) values[tag.name] = tag.value;
          return values;
        } else {
          return std::move(alternative);
        }
      },
      value);
}

std::string make_json_key(const FieldSpec& spec, const FieldOutput& output) {
  if (!output.json_key.empty()) return std::string(output.json_key);
  std::string key(spec.name);
  std::ranges::replace(key, '-', '_');
  return key + (spec.type == Type::Size ? "_mib" : spec.type == Type::GpuSize ? "_gb" : "");
}

// Writes one declaration on each line, so that a change to the fleet is a small diff. The field table gives the keys of
// a row. Each `fill` adds the computed keys of one declaration, and returns whether the emit's `pools` include it.
class JsonWriter {
 public:
  JsonWriter(const Fleet& fleet, const BuildConfig& config, const Emit& emit, Budget& budget)
      : fleet_(fleet),
        config_(config),
        budget_(budget),
        included_(get_included_pools(fleet, emit, budget)),
        text_(budget) {}

  std::string write_document(std::string_view header) {
    text_.append_text(
        fmt::format("{{\n  \"generated\": {},\n  \"version\": {}", quote_string(header), json_format_version));
    write_section("accelerators", fleet_.accelerators);
    write_section("machines", fleet_.machines);
    write_section("sites", fleet_.sites);
    write_section("pools", fleet_.pools);
    write_section("labels", fleet_.labels);
    write_section("externals", fleet_.externals);
    write_section("external_groups", fleet_.external_groups);
    write_section("drains", fleet_.drains);
    write_section("nodes", fleet_.node_notes);
    write_section("quotas", fleet_.quotas);
    write_section("jobs", fleet_.jobs);
    write_section("peaks", fleet_.peaks);
    write_section("repositories", config_.repositories);
    text_.append_text("\n}\n");
    return text_.build_text();
  }

 private:
  template <class Declarations>
  void write_section(std::string_view name, const Declarations& declarations) {
    text_.append_text(fmt::format(",\n  \"{}\": [", name));
    bool is_first = true;
    for (const auto& declared : declarations) {
      budget_.consume_work(cost::name_run);
      nodes_.reset();
      Json computed = Json::object();
      if (!fill_row(declared, computed)) continue;
      Json row = {{"name", declared.name},
                  {"description", declared.description.empty() ? Json() : Json(declared.description)}};
      for_each_field<std::ranges::range_value_t<Declarations>>([&](const auto& field) {
        if (field.resolved == nullptr) return;
        Json value = make_field_json(field.spec, get_field_value(field, declared, fleet_));
        if (!field.output.json_first_key.empty())
          row[std::string(field.output.json_first_key)] = value.empty() ? Json() : value.front();
        row[make_json_key(field.spec, field.output)] = std::move(value);
      });
      row.update(computed);
      std::string members = serialize_json(row, -1, false);
      members.pop_back();  // The closing brace follows the nodes.
      text_.append_text((std::exchange(is_first, false) ? "\n    " : ",\n    ") + members);
      if (nodes_) add_nodes(*nodes_);
      text_.append_text("}");
    }
    text_.append_text(is_first ? "]" : "\n  ]");
  }

  // The names are written as text, because a JSON value for each of a million would take ten times the memory.
  void add_nodes(const NodeSet& nodes) {
    text_.append_text(",\"nodes\":[");
    bool is_first = true;
    for (NameRun& run : fleet_.nodes.get_hostlist(nodes)) {
      if (std::exchange(is_first, false)) {
        text_.append_text(quote_string(run.get_name()));
        if (run.count == 1) continue;
        run = run.get_slice(1, run.count - 1);
      }
      text_.append_text(wrap_names(",", std::move(run), true, ""));
    }
    text_.append_text("]");
  }

  static bool fill_row(const Declared& /*declared*/, Json& /*row*/) { return true; }

  bool fill_row(const Pool& pool, Json& row) {
    if (!included_[fleet_.classes[pool.classes.first].pool]) return false;
    row["drained"] = pool.drain.has_value();
    row["default_labels"] = get_default_labels(pool);
    if (pool.nodes) {
      nodes_ = NodeSet{pool.nodes->value};
    } else {
      row["nodes"] = nullptr;
    }
    return true;
  }

  bool fill_row(const Label& label, Json& row) {
    budget_.consume_work(label.carriers.size() * cost::match);
    std::vector<PoolId> pools;
    std::vector<ClassId> serving;
    for (const ClassId id : label.carriers) {
      const RunnerClass& runners = fleet_.classes[id];
      if (pools.empty() || pools.back() != runners.pool) pools.push_back(runners.pool);
      if (included_[runners.pool] && runners.is_configured()) serving.push_back(id);
    }
    row["pools"] = get_pool_names(pools);
    nodes_ = fleet_.collect_nodes(serving);
    return pools.empty() || !row["pools"].empty();
  }

  bool fill_row(const Drain& drain, Json& row) {
    row.update({{"reason", drain.reason}, {"pool", drain.pool.has_value()}});
    nodes_ = filter_included_nodes(drain.nodes);
    return drain.pool ? included_[*drain.pool] : !nodes_->empty();
  }

  bool fill_row(const NodeNote& note, Json& /*row*/) {
    nodes_ = filter_included_nodes(note.nodes);
    return !nodes_->empty();
  }

  bool fill_row(const Quota& quota, Json& row) const {
    row["pools"] = get_pool_names(quota.pools);
    row["possible_pools"] = get_pool_names(transform_to_vector(quota.possible_pools, &Quota::PossiblePool::pool));
    return true;
  }

  Json get_pool_names(std::span<const PoolId> pools) const {
    budget_.consume_work(pools.size() * cost::value);
    Json names = Json::array();
    for (const PoolId pool : pools) {
      if (included_[pool]) names.push_back(fleet_.pools[pool].name);
    }
    return names;
  }

  NodeSet filter_included_nodes(const NodeSet& nodes) const {
    std::vector<NodeRange> included;
    for (NodeRange range : nodes) {
      while (!range.empty()) {
        budget_.consume_work(cost::match);
        const PoolId pool = fleet_.classes[fleet_.get_class_id(range.first)].pool;
        const NodeId end = std::min(range.last, fleet_.pools[pool].nodes->value.last);
        if (included_[pool]) included.push_back({range.first, end});
        range.first = end;
      }
    }
    return included;
  }

  const Fleet& fleet_;
  const BuildConfig& config_;
  Budget& budget_;
  Table<bool, Pool> included_;
  RunText text_;
  std::optional<NodeSet> nodes_;  // Of the row being written.
};

}  // namespace

std::string write_fleet_json(const Fleet& fleet, const BuildConfig& config, const Emit& emit, std::string_view header,
                             Budget& budget) {
  return JsonWriter(fleet, config, emit, budget).write_document(header);
}

}  // namespace fleetc
