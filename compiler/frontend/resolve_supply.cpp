#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/object_builder.h"
#include "compiler/model/drains.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The work charged for storing a run of names in the node table. Parsing has already charged for creating it.
constexpr std::size_t cost_of_declared_run = 20;

// A template creates no pool, so its errors would otherwise go unreported until a pool is `like` it.
void check_template(const Record& record, Declarations& declarations, FrontEnd& front) {
  for (const BoundField& field : record.fields) {
    const FieldSpec& spec = *field.spec;
    if (spec.name == "like" || spec.name == "template" || spec.name == "description") continue;
    if (spec.name == "unknown" && !std::ranges::contains(field.items, std::string_view("max"), &Item::text)) continue;
    if (!spec.inherited) {
      front
          .report_diagnostic(Code::BadValue, field.location, record.name.text,
                             fmt::format("a template cannot have `{}`, since `like` does not pass it on", spec.name))
          .set_help("state it in each pool that is `like` this one, or remove `template`");
    } else if (spec.refers_to && spec.refers_to != Kind::Label) {
      for (const Item& name : field.items) declarations.resolve_name(*spec.refers_to, name);
    }
  }
}

// A field that is set counts as known, except `labels`: a pool may have more labels than it lists.
void apply_unknown_fields(const Record& record, Pool& pool) {
  for (const Item& item : record.get_items("unknown")) {
    const auto index = static_cast<std::size_t>(std::get<Count>(item.value));
    pool.unknown.*unknown_flags.at(index) = item.text == "labels" || record.find_field(item.text) == nullptr;
  }
  if (pool.nodes) pool.unknown.max = false;
}

void check_bounds(const Record& record, const Pool& pool, FrontEnd& front) {
  if (pool.starts && pool.expires && pool.starts->value > pool.expires->value) {
    front
        .report_diagnostic(Code::BadValue, pool.expires->location, pool.name,
                           fmt::format("pool {} has an `expires` before its `starts` of {}", quote_code(pool.name),
                                       to_string(pool.starts->value)))
        .add_note("`starts` is stated here", pool.starts->location.span)
        .set_help("correct one of them");
  }
  if (!pool.min) return;
  if (record.find_field("nodes") != nullptr) {
    front.report_diagnostic(Code::BadValue, pool.min->location, pool.name, "only an autoscaled pool has `min`")
        .set_help("remove `min`, or replace `nodes` with `max`");
  } else if (pool.max && pool.min->value > pool.max->value) {
    front
        .report_diagnostic(
            Code::BadValue, pool.min->location, pool.name,
            fmt::format("pool {} has a `min` above its `max` of {}", quote_code(pool.name), pool.max->value))
        .add_note("`max` is stated here", pool.max->location.span)
        .set_help("correct one of them");
  }
}

}  // namespace

void Resolver::resolve_supply() {
  for (const Record* record : declarations_.get_records(Kind::Site))
    fleet_.sites.add_row(build_object<Site>(*record, *this));
  fleet_.pools.reserve(declarations_.get_records(Kind::Pool).size());
  for (const Record* record : declarations_.get_records(Kind::Pool))
    run_at_span(record->name.location.span, [&] { resolve_pool(*record); });
  for (const Record& record : declarations_.get_templates()) check_template(record, declarations_, front_);
  report_duplicate_nodes();
  resolve_labels();
  for (const Record* record : declarations_.get_records(Kind::External)) {
    const std::vector<std::string> kinds = record->get_texts("kind");
    const auto external = build_object<External>(*record, *this);
    if (kinds.empty() || std::ranges::count(kinds, "label") > 0) fleet_.externals.push_back(external);
    if (std::ranges::count(kinds, "group") > 0) fleet_.external_groups.push_back(external);
  }
  for (const Record* record : declarations_.get_records(Kind::Drain)) resolve_drain(*record);
  resolve_node_notes();
  resolve_quotas();
}

void Resolver::resolve_pool(const Record& record) {
  Pool pool = build_object<Pool>(record, *this);
  check_bounds(record, pool, front_);
  declare_nodes(record, pool);
  apply_unknown_fields(record, pool);
  resolve_pool_machines(record, pool);
  fleet_.pools.add_row(std::move(pool));
}

void Resolver::declare_nodes(const Record& record, Pool& pool) {
  const BoundField* nodes = record.find_field("nodes");
  if (nodes == nullptr) return;
  const NodeId first{fleet_.nodes.size()};
  for (const Item& hostlist : nodes->items) {
    std::optional<Hostlist> runs = expand_hostlist(hostlist);
    if (!runs) {
      front_.skipped_pool_fields.add_text(hostlist.text);
      continue;
    }
    budget_.consume_work(runs->size() * cost_of_declared_run, hostlist.location.span);
    for (NameRun& run : *runs) fleet_.nodes.add_run(std::move(run), hostlist.location);
  }
  pool.nodes = {{first, {fleet_.nodes.size()}}, nodes->location};
  if (pool.max) {
    front_.report_diagnostic(Code::BadValue, pool.max->location, pool.name, "a pool has `nodes` or `max`, not both")
        .add_note("`nodes` is stated here", nodes->location.span)
        .set_help("keep `nodes` for named runners, or `max` for an autoscaled pool");
  }
}

void Resolver::report_duplicate_nodes() {
  std::map<std::pair<Span, Span>, std::pair<SourceLocation, Hostlist>> by_spans;
  for (NodeTable::Conflict& clash : fleet_.nodes.build_index()) {
    auto& [location, names] = by_spans[{clash.later->location.span, clash.earlier->location.span}];
    location = clash.later->location;
    if (names.empty() || names.back() != clash.names) append_run(names, std::move(clash.names));
  }
  for (const auto& [spans, clash] : by_spans) {
    const auto& [location, names] = clash;
    const bool is_plural = count_names(names) > 1;
    front_
        .report_diagnostic(Code::Duplicate, location, names.front().get_name(),
                           fmt::format("{} {} {} declared twice", is_plural ? "nodes" : "node", describe(names),
                                       is_plural ? "are" : "is"))
        .add_note("first declared here", spans.second)
        .set_help("a node belongs to one pool; give it further labels with a `label` declaration");
  }
}

std::optional<Hostlist> Resolver::expand_hostlist(const Item& hostlist) {
  auto parsed = run_at_span(hostlist.location.span, [&] { return parse_hostlist(hostlist.text, budget_); });
  if (parsed) return std::move(*parsed);
  front_
      .report_diagnostic(Code::BadValue, hostlist.location, hostlist.text,
                         fmt::format("{} is not a hostlist", quote_code(hostlist.text)))
      .set_help(parsed.error());
  return std::nullopt;
}

NodeSet Resolver::find_nodes(std::span<const Item> hostlists) {
  NodeTable::LookupResult found;
  for (const Item& hostlist : hostlists) {
    found.missing.clear();
    for (const NameRun& run : expand_hostlist(hostlist).value_or(Hostlist())) {
      const std::size_t before = found.nodes.size();
      fleet_.nodes.find_nodes(run, found);
      budget_.consume_work((found.nodes.size() - before) * cost::match, hostlist.location.span);
      if (front_.context.references.is_enabled && found.nodes.size() > before) {
        const NodeId node = found.nodes[before].first;
        front_.context.references.add_reference(hostlist.location.span, fleet_.nodes.get_run(node).location.span,
                                                Kind::Node, fleet_.nodes.get_name(node));
      }
    }
    if (found.missing.empty()) continue;
    const std::string first = found.missing.front().get_name();
    if (front_.skipped.may_declare_node(first) || front_.skipped_pool_fields.may_declare_node(first)) continue;
    const bool is_plural = count_names(found.missing) > 1;
    add_suggestion(front_
                       .report_diagnostic(Code::UnknownName, hostlist.location, first,
                                          fmt::format("no pool has {} {}", is_plural ? "the nodes" : "a node",
                                                      describe(found.missing)))
                       .set_help("correct the name, or add it to the `nodes` of a pool"),
                   front_.context.sources, first, fleet_.nodes.suggest_node(first, node_prefixes_));
  }
  return normalize_ranges(std::move(found.nodes));
}

std::vector<PoolId> Resolver::match_pools(std::span<const Item> patterns) {
  std::vector<PoolId> pools;
  for (const auto& match : declarations_.match_records(Kind::Pool, patterns)) pools.push_back({match.value->index});
  std::ranges::sort(pools);
  return pools;
}

LabelId Resolver::intern_label(const Item& name) {
  const auto [entry, is_new] = labels_.try_emplace(name.text);
  if (!is_new) return entry->second;
  budget_.consume_work(cost::name_run, name.location.span);
  members_.add_row({});
  return entry->second = fleet_.labels.add_row({{std::string(name.text), name.location, ""}});
}

void Resolver::resolve_labels() {
  for (const Record& record : declarations_.get_all_records()) {
    if (record.kind->kind == Kind::Label) resolve_label(record);
    if (record.kind->kind != Kind::Pool) continue;
    const BoundField* labels_field = record.find_field("labels");
    for (const Item& name : labels_field != nullptr ? labels_field->items : std::span(&record.name, 1)) {
      members_[intern_label(name)].pools.push_back({PoolId{record.index}, name.location});
    }
  }
  if (!front_.context.references.is_enabled) return;
  for (const Record& record : declarations_.get_all_records()) {
    for (const BoundField& field : record.fields) {
      for (const Item& name : field.spec->refers_to == Kind::Label ? field.items : std::span<const Item>()) {
        const auto label = labels_.find(name.text);
        if (label == labels_.end()) continue;
        front_.context.references.add_reference(name.location.span, fleet_.labels[label->second].location.span,
                                                Kind::Label, name.text);
      }
    }
  }
}

void Resolver::resolve_label(const Record& record) {
  const LabelId id = intern_label(record.name);
  fleet_.labels[id] = build_object<Label>(record, *this);
  fleet_.labels[id].declared = true;
  members_[id].nodes = find_nodes(record.get_items("nodes"));
  for (const auto& [pool, location] : declarations_.match_records(Kind::Pool, record.get_items("pools"))) {
    budget_.consume_work(cost::value, location.span);
    members_[id].pools.push_back({PoolId{pool->index}, record.name.location});
  }
}

void Resolver::resolve_drain(const Record& record) {
  auto drain = build_object<Drain>(record, *this);
  const std::span name(&record.name, 1);
  const bool names_pools = record.get_flag("pool", false);
  const bool names_sites = record.get_flag("site", false);
  const bool is_site = declarations_.is_declared(Kind::Site, drain.name);
  if (names_pools && names_sites) {
    front_.report_diagnostic(Code::BadValue, drain.location, drain.name, "a drain has `pool` or `site`, not both")
        .set_help("keep the one that matches what its name refers to");
  } else if (names_pools) {
    drain_pools(fleet_, drain, match_pools(name), budget_);
  } else if (names_sites) {
    std::vector<SiteId> sites;
    for (const auto& site : declarations_.match_records(Kind::Site, name)) sites.push_back({site.value->index});
    drain_pools(fleet_, drain, find_pools_at_sites(fleet_, std::move(sites), budget_), budget_);
  } else if ((is_site || declarations_.is_declared(Kind::Pool, drain.name) || has_wildcard(drain.name)) &&
             !fleet_.nodes.find_node(drain.name)) {
    if (record.has_error) return;
    const std::string_view kind = is_site ? "site" : "pool";
    const bool is_pattern = has_wildcard(drain.name);
    front_
        .report_diagnostic(Code::UnknownName, drain.location, drain.name,
                           fmt::format("{} is a {}, not a node", quote_code(drain.name), is_pattern ? "pattern" : kind))
        .set_help(is_pattern ? "add `pool = true` to drain the pools that match, or list nodes as in `gpu_[0-3]`"
                             : fmt::format("add `{0} = true` to drain the whole {0}", kind));
  } else {
    drain.nodes = find_nodes(name);
    fleet_.drains.add_row(std::move(drain));
  }
}

void Resolver::resolve_node_notes() {
  std::map<NodeId, std::pair<NodeRange, Span>> noted_by_end;
  for (const Record* record : declarations_.get_records(Kind::Node)) {
    NodeNote& note = fleet_.node_notes.emplace_back(build_object<NodeNote>(*record, *this));
    note.nodes = find_nodes({&record->name, 1});
    for (const NodeRange& range : note.nodes) {
      const auto other = noted_by_end.upper_bound(range.first);
      if (other == noted_by_end.end() || other->second.first.first >= range.last) {
        noted_by_end[range.last] = {range, note.location.span};
        continue;
      }
      const std::string name = fleet_.nodes.get_name(std::max(range.first, other->second.first.first));
      front_
          .report_diagnostic(Code::Duplicate, note.location, name,
                             fmt::format("node {} has two `node` declarations", quote_code(name)))
          .add_note("the first is here", other->second.second)
          .set_help("merge them");
      break;
    }
  }
}

}  // namespace fleetc
