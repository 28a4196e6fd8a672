#include "lsp/hover_content.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/formats.h"
#include "compiler/analysis/diff/fleet_side.h"
#include "compiler/model/descriptions.h"
#include "fleetc/capacity.h"
#include "fleetc/routing.h"
#include "lsp/descriptions.h"
#include "report/markdown.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

constexpr std::size_t max_rows = 8;

class HoverBuilder {
 public:
  HoverBuilder(const Fleet& fleet, bool resolved) : fleet_(fleet), resolved_(resolved) {}

  std::string take_text() { return std::move(text_); }

  template <class T>
  void add_declaration(const T& declarations, Kind kind, std::string_view name) {
    const auto found = std::find_if(declarations.begin(), declarations.end(),
                                    [name](const Declared& declared) { return declared.name == name; });
    if (found == declarations.end()) return;
    add_heading(get_builtin_formats()->get_kind(kind).keyword, name, found->description);
    add_details(*found);
  }

  // Matches `name` case-insensitively, including labels that only GitHub or an `external` offers.
  void add_label(std::string_view name) {
    Demand demand;
    demand.labels.push_back({std::string(name), {}});
    Router router(fleet_, budget_);
    const Route route = router.route_demand(demand);
    const Offer& offer = route.offers.front();
    if (!offer.is_offered() && offer.spellings.empty()) return;
    const Label* label = offer.spellings.empty() ? nullptr : &fleet_.labels[offer.spellings.front()];
    const Declared* described = label != nullptr ? static_cast<const Declared*>(label) : offer.external;
    add_heading("label", name, described != nullptr ? described->description : "");
    if (label != nullptr && label->replaced_by)
      add_property("Replaced by", format_markdown_code(label->replaced_by->value));
    if (offer.external != nullptr) {
      add_property("Served outside this fleet", "external " + format_markdown_code(offer.external->name));
    }
    if (offer.is_hosted) add_property("Served outside this fleet", "GitHub-hosted runners");
    add_route(route);
  }

  void add_hostlist(std::string_view text) {
    const auto parsed = parse_hostlist(text, budget_);
    if (!parsed) return;
    NodeTable::LookupResult found;
    for (const NameRun& run : *parsed) fleet_.nodes.find_nodes(run, found);
    const NodeSet nodes = normalize_ranges(std::move(found.nodes));
    if (nodes.empty()) return;
    add_heading(format_count(count_nodes(nodes), "node"), text, "");
    std::map<ClassId, NodeSet> by_class;
    fleet_.for_each_segment(nodes, [&](ClassId runners, NodeRange part) { by_class[runners].push_back(part); });
    std::vector<ClassId> classes;
    classes.reserve(by_class.size());
    for (const auto& [runners, part] : by_class) classes.push_back(runners);
    add_pools(classes);
    add_drains(classes, [&by_class](ClassId runners) { return by_class[runners]; });
  }

 private:
  void add_heading(std::string_view kind, std::string_view name, std::string_view description) {
    text_ = fmt::format("**{}** {}\n", kind, format_markdown_code(name));
    if (!description.empty()) text_ += fmt::format("\n{}\n", format_markdown_text(description));
    text_ += '\n';
  }

  void add_property(std::string_view title, std::string_view markdown) {
    if (!markdown.empty()) text_ += fmt::format("- {}: {}\n", title, markdown);
  }

  void add_details(const Accelerator& accelerator) {
    add_property("Hardware", format_markdown_text(format_summary(fleet_, accelerator)));
    add_pools_where([&](const Pool& pool) {
      return std::ranges::any_of(pool.get_variants(), [&](const Pool& variant) {
        return variant.hardware.accelerator && &fleet_.accelerators[*variant.hardware.accelerator] == &accelerator;
      });
    });
  }

  void add_details(const Machine& machine) {
    add_property("Hardware", format_markdown_text(format_summary(fleet_, machine)));
    const auto& usable = machine.hardware.memory;
    add_property("Memory",
                 format_markdown_text(join_nonempty({machine.nominal_memory ? to_string(*machine.nominal_memory) : "",
                                                     usable ? to_string(*usable) + " usable" : ""})));
    if (const auto id = machine.hardware.accelerator) {
      add_property(format_markdown_code(fleet_.accelerators[*id].name),
                   format_markdown_text(format_summary(fleet_, fleet_.accelerators[*id])));
    }
    std::vector<std::string> devices;
    devices.reserve(machine.hardware.devices.size());
    for (const Device& device : machine.hardware.devices) {
      devices.push_back(fmt::format("{} x {}", device.count, format_markdown_code(device.name)));
    }
    add_property("Devices", format_list(devices));
    add_pools_where([&](const Pool& pool) {
      return std::ranges::any_of(pool.machines, [&](const auto& id) { return &fleet_.machines[id.value] == &machine; });
    });
  }

  void add_details(const Site& site) {
    add_property("Cloud", format_markdown_text(site.cloud));
    if (site.region) add_property("Region", format_markdown_text(site.region->value));
    add_pools_where([&](const Pool& pool) { return pool.site && &fleet_.sites[pool.site->value] == &site; });
  }

  void add_details(const Pool& pool) {
    add_property(pool.slots ? "Each machine" : "Each runner", describe_hardware(pool));
    add_property("Market", format_markdown_text(describe_market(pool)));
    add_property("Tags", format_markdown_text(describe_tags(pool)));
    std::vector<std::string> labels;
    labels.reserve(pool.labels.size());
    for (const Located<LabelId>& label : pool.labels)
      labels.push_back(format_markdown_code(fleet_.labels[label.value].name));
    for (const std::string_view label : get_default_labels(pool)) labels.push_back(format_markdown_code(label));
    add_property("Labels", format_list(labels));
    std::vector<ClassId> classes;
    for (const ClassId runners : pool.classes) classes.push_back(runners);
    add_capacity(classes);
    add_drains(classes);
  }

  void add_details(const Quota& quota) {
    const QuotaId id{static_cast<std::uint32_t>(&quota - &*fleet_.quotas.begin())};
    for (const QuotaUsage& use : Capacity(fleet_, budget_).compute_quota_usage(id)) {
      add_statistic("Charged", fmt::format("{}{} of {}", use.known ? "" : "at least ", to_string(use.charged),
                                           format_resource_amount(use.limit, use.resource)));
    }
    std::vector<ClassId> classes;
    for (const PoolId pool : quota.pools) {
      for (const ClassId runners : fleet_.pools[pool].classes) classes.push_back(runners);
    }
    add_runners(classes);
  }

  void add_details(const Job& job) {
    add_property("Demand", format_markdown_text(format_summary(fleet_, job)));
    Job requirements;
    requirements.requirements = job.requirements;
    std::vector<std::string> needs;
    for (RunnerAttribute& fact : list_field_facts(requirements, fleet_)) needs.push_back(std::move(fact.text));
    add_property("Needs", format_markdown_text(format_list(needs)));
    Router router(fleet_, budget_);
    if (!job.labels.empty() || job.group) add_route(router.route_demand(job));
  }

  void add_details(const Peak& peak) {
    add_rows(peak.jobs, "job", [this](JobId id) {
      add_property("Job " + format_markdown_code(fleet_.jobs[id].name),
                   format_markdown_text(format_summary(fleet_, fleet_.jobs[id])));
    });
  }

  void add_route(const Route& route) {
    std::vector<ClassId> certain;
    std::vector<ClassId> possible;
    for (const auto* matches : {&route.serving, &route.out_of_service}) {
      for (const Match& match : *matches) {
        if (match.only_node) {
          add_property(fleet_.classes[match.runners].drain ? "Drained node" : "Node",
                       format_markdown_code(fleet_.nodes.get_name(*match.only_node)));
          add_pools({match.runners});
        } else {
          (match.is_certain() ? certain : possible).push_back(match.runners);
        }
      }
    }
    std::ranges::sort(certain);
    add_runners(certain);
    add_property("Possible matches (some values are unknown)",
                 format_markdown_message(fleet_.describe_runners(possible)));
    if (route.serving.empty() && route.out_of_service.empty() && route.non_fleet_match == NonFleetMatch::None) {
      add_statistic("In service", "0 runners");
    }
  }

  template <class Predicate>
  void add_pools_where(Predicate predicate) {
    std::vector<ClassId> classes;
    for (const ClassId runners : fleet_.classes.get_ids()) {
      if (predicate(fleet_.get_pool(runners))) classes.push_back(runners);
    }
    add_runners(classes);
  }

  // Here and below, `classes` must be sorted.
  void add_runners(const std::vector<ClassId>& classes) {
    if (classes.empty()) return;
    add_capacity(classes);
    add_pools(classes);
    add_drains(classes);
  }

  void add_capacity(const std::vector<ClassId>& classes) {
    const Supply supply = Capacity(fleet_, budget_).compute_supply(classes);
    std::string text = supply.runners ? (supply.autoscaled ? "up to " : "") + format_count(*supply.runners, "runner")
                                      : "an unknown number of runners";
    if (supply.gpus.value_or(0) > 0) text += ", " + format_gpus(*supply.gpus);
    if (supply.shared_quota) text += ", as they share quota " + quote_code(fleet_.quotas[*supply.shared_quota].name);
    add_statistic("In service", format_markdown_message(text));
  }

  void add_statistic(std::string_view title, const std::string& markdown) {
    add_property(title, resolved_ ? markdown : markdown + " (may be wrong until the errors are fixed)");
  }

  void add_pools(const std::vector<ClassId>& classes) {
    std::vector<PoolId> pools;
    pools.reserve(classes.size());
    for (const ClassId runners : classes) pools.push_back(fleet_.classes[runners].pool);
    pools.erase(std::ranges::unique(pools).begin(), pools.end());
    add_rows(pools, "pool", [this](PoolId id) {
      add_property("Pool " + format_markdown_code(fleet_.pools[id].name), describe_hardware(fleet_.pools[id]));
    });
  }

  void add_drains(const std::vector<ClassId>& classes) {
    add_drains(classes, [this](ClassId runners) { return fleet_.classes[runners].nodes; });
  }

  template <class GetNodes>
  void add_drains(const std::vector<ClassId>& classes, GetNodes get_nodes) {
    std::map<DrainId, std::vector<NodeRange>> drained;
    for (const ClassId runners : classes) {
      if (const auto drain = fleet_.classes[runners].drain) {
        std::ranges::copy(get_nodes(runners), std::back_inserter(drained[*drain]));
      }
    }
    add_rows(drained, "drain", [this](const auto& entry) {
      const Drain& drain = fleet_.drains[entry.first];
      const std::string subject = entry.second.empty() ? "pool " + quote_code(drain.name)
                                                       : fleet_.nodes.describe_nodes(normalize_ranges(entry.second));
      add_property(
          "Drained " + format_markdown_message(subject),
          format_markdown_text(join_nonempty({drain.reason, drain.until ? "until " + to_string(*drain.until) : ""})));
    });
  }

  template <class Rows, class AddRow>
  void add_rows(const Rows& rows, std::string_view noun, AddRow add_row) {
    std::for_each_n(rows.begin(), std::min(rows.size(), max_rows), add_row);
    if (rows.size() > max_rows) {
      text_ += fmt::format("- and {}\n",
                           format_count(static_cast<Count>(rows.size() - max_rows), fmt::format("more {}", noun)));
    }
  }

  std::string describe_hardware(const Pool& pool) const {
    const std::string description = format_summary(fleet_, pool);
    return description.empty() ? "hardware unknown" : format_markdown_text(description);
  }

  const Fleet& fleet_;
  bool resolved_;
  Budget budget_;
  std::string text_;
};

std::string describe_in_fleet(const Fleet& fleet, bool resolved, Kind kind, std::string_view name) {
  HoverBuilder builder(fleet, resolved);
  switch (kind) {
    case Kind::Accelerator: builder.add_declaration(fleet.accelerators, kind, name); break;
    case Kind::Machine: builder.add_declaration(fleet.machines, kind, name); break;
    case Kind::Site: builder.add_declaration(fleet.sites, kind, name); break;
    case Kind::Pool: builder.add_declaration(fleet.pools, kind, name); break;
    case Kind::Quota: builder.add_declaration(fleet.quotas, kind, name); break;
    case Kind::Job: builder.add_declaration(fleet.jobs, kind, name); break;
    case Kind::Peak: builder.add_declaration(fleet.peaks, kind, name); break;
    case Kind::Label: builder.add_label(name); break;
    default: break;
  }
  return builder.take_text();
}

}  // namespace

std::string describe_named_entity(const Compilation& compilation, Kind kind, std::string_view name) {
  const std::string content = describe_in_fleet(compilation.fleet, compilation.resolved, kind, name);
  const bool may_be_unused = content.empty() && (kind == Kind::Machine || kind == Kind::Accelerator);
  return may_be_unused ? describe_in_fleet(get_full_library(), true, kind, name) : content;
}

std::string describe_hostlist(const Compilation& compilation, std::string_view hostlist) {
  HoverBuilder builder(compilation.fleet, compilation.resolved);
  builder.add_hostlist(hostlist);
  return builder.take_text();
}

}  // namespace fleetc::lsp
