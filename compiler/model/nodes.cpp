#include "fleetc/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string make_stem_key(const NameRun& names) { return fold_case(names.prefix + '\0' + names.suffix); }

std::uint64_t get_end_number(const NameRun& names) { return names.first + names.count; }

NameRun slice_by_numbers(const NameRun& names, std::uint64_t first, std::uint64_t end) {
  return names.get_slice(static_cast<std::uint32_t>(first - names.first), static_cast<std::uint32_t>(end - first));
}

}  // namespace

NodeSet normalize_ranges(std::vector<NodeRange> ranges) {
  if (!std::ranges::is_sorted(ranges)) std::ranges::sort(ranges);
  std::size_t kept = 0;
  for (const NodeRange range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].last) {
      ranges[kept - 1].last = std::max(ranges[kept - 1].last, range.last);
    } else if (!range.empty()) {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

Count count_nodes(std::span<const NodeRange> ranges) {
  Count nodes = 0;
  for (const NodeRange& range : ranges) nodes += range.size();
  return nodes;
}

std::string_view get_base_name(std::string_view node) { return node.substr(0, node.find('_')); }

std::string describe(const Hostlist& names) {
  constexpr std::size_t max_runs = 12;
  const auto displayed = std::span(names).first(std::min(names.size(), max_runs));
  std::vector<std::string> hostlists = fold_hostlists(displayed);
  for (std::string& hostlist : hostlists) hostlist = quote_code(hostlist);
  if (displayed.size() < names.size())
    hostlists.push_back(fmt::format("{} more", count_names(names) - count_names(displayed)));
  return format_list(hostlists, "and", hostlists.size());
}

void NodeTable::add_run(NameRun names, const SourceLocation& location) {
  if (size_ + names.count > limits::nodes) {
    throw LimitExceeded(location.span, fmt::format("the fleet has more than {} nodes", limits::nodes));
  }
  std::vector<Stem>& spellings = stems_[make_stem_key(names)];
  auto stem = std::ranges::find_if(spellings, [&](const Stem& known) {
    return runs_[known.first_run].names.prefix == names.prefix && runs_[known.first_run].names.suffix == names.suffix;
  });
  if (stem == spellings.end()) {
    check_depth(spellings.size(), location.span, "spellings of one node name");
    stem = spellings.insert(stem, {stem_count_++, static_cast<std::uint32_t>(runs_.size())});
  }
  runs_.push_back({std::move(names), {size_}, location, stem->id});
  size_ += runs_.back().names.count;
}

std::vector<NodeTable::Conflict> NodeTable::build_index() {
  by_name_.resize(runs_.size());
  std::ranges::iota(by_name_, 0U);
  const auto get_sort_key = [this](std::uint32_t i) {
    return std::tuple(runs_[i].stem, runs_[i].names.digits, runs_[i].names.first, i);
  };
  if (!std::ranges::is_sorted(by_name_, {}, get_sort_key)) std::ranges::sort(by_name_, {}, get_sort_key);

  std::vector<Conflict> conflicts;
  const Run* furthest_run = nullptr;
  // A run that another contains is removed from the index, so that it is sorted by end as well as by start.
  std::erase_if(by_name_, [&](std::uint32_t i) {
    const Run& run = runs_[i];
    const Run* other = furthest_run;
    if (other != nullptr && other->stem == run.stem && other->names.digits == run.names.digits &&
        run.names.first < get_end_number(other->names)) {
      const std::uint64_t shared_end = std::min(get_end_number(run.names), get_end_number(other->names));
      conflicts.push_back(
          {slice_by_numbers(run.names, run.names.first, shared_end), std::min(other, &run), std::max(other, &run)});
      if (shared_end == get_end_number(run.names)) return true;
    }
    furthest_run = &run;
    return false;
  });
  return conflicts;
}

const NodeTable::Run& NodeTable::get_run(NodeId node) const {
  return *std::prev(std::ranges::upper_bound(runs_, node, {}, &Run::first));
}

std::string NodeTable::get_name(NodeId node) const {
  const Run& run = get_run(node);
  return run.names.get_name(node.index - run.first.index);
}

Hostlist NodeTable::get_hostlist(std::span<const NodeRange> ranges) const {
  Hostlist hostlist;
  for (const NodeRange& range : ranges) {
    for (const Run* run = range.empty() ? nullptr : &get_run(range.first); run != nullptr; ++run) {
      const NodeRange part{std::max(range.first, run->first), std::min(range.last, run->get_ids().last)};
      append_run(hostlist, run->names.get_slice(part.first.index - run->first.index, part.size()));
      if (part.last == range.last) break;
    }
  }
  return hostlist;
}

std::string NodeTable::describe_nodes(std::span<const NodeRange> ranges) const {
  return fleetc::describe(get_hostlist(ranges));
}

std::span<const NodeTable::Stem> NodeTable::find_stems(const NameRun& names) const {
  const auto found = stems_.find(make_stem_key(names));
  return found == stems_.end() ? std::span<const Stem>() : found->second;
}

void NodeTable::find_in_stem(std::uint32_t stem, const NameRun& names, LookupResult& found) const {
  auto position = std::ranges::partition_point(by_name_, [&](std::uint32_t i) {
    return std::tuple(runs_[i].stem, runs_[i].names.digits, get_end_number(runs_[i].names)) <=
           std::tuple(stem, names.digits, names.first);
  });
  std::uint64_t next = names.first;
  for (; position != by_name_.end() && next < get_end_number(names); ++position) {
    const Run& run = runs_[*position];
    if (run.stem != stem || run.names.digits != names.digits || run.names.first >= get_end_number(names)) break;
    if (run.names.first > next) append_run(found.missing, slice_by_numbers(names, next, run.names.first));
    const auto get_node_id = [&run](std::uint64_t number) {
      return NodeId{run.first.index + static_cast<std::uint32_t>(number - run.names.first)};
    };
    const std::uint64_t end = std::min(get_end_number(run.names), get_end_number(names));
    found.nodes.push_back({get_node_id(std::max(next, run.names.first)), get_node_id(end)});
    next = end;
  }
  if (next < get_end_number(names)) append_run(found.missing, slice_by_numbers(names, next, get_end_number(names)));
}

void NodeTable::find_nodes(const NameRun& names, LookupResult& found) const {
  for (const Stem& stem : find_stems(names)) {
    const NameRun& known = runs_[stem.first_run].names;
    if (known.prefix == names.prefix && known.suffix == names.suffix) return find_in_stem(stem.id, names, found);
  }
  append_run(found.missing, names);
}

std::optional<NodeId> NodeTable::find_node(std::string_view name) const {
  LookupResult found;
  find_nodes(NameRun::parse_name(name), found);
  return found.nodes.empty() ? std::nullopt : std::optional(found.nodes.front().first);
}

std::optional<NodeId> NodeTable::find_ignoring_case(std::string_view name) const {
  const NameRun query = NameRun::parse_name(name);
  LookupResult found;
  for (const Stem& stem : find_stems(query)) find_in_stem(stem.id, query, found);
  if (found.nodes.size() > 1) return find_node(name).value_or(found.nodes.front().first);
  return found.nodes.empty() ? std::nullopt : std::optional(found.nodes.front().first);
}

std::optional<NodeId> NodeTable::find_other_padding(std::string_view name) const {
  constexpr std::uint8_t max_padding = 8;
  NameRun query = NameRun::parse_name(name);
  const std::uint8_t input_digits = query.digits;
  if (input_digits == 0) return std::nullopt;
  LookupResult found;
  for (const Stem& stem : find_stems(query)) {
    for (query.digits = 1; query.digits <= max_padding; ++query.digits) {
      if (query.digits != input_digits) find_in_stem(stem.id, query, found);
    }
  }
  return found.nodes.empty() ? std::nullopt : std::optional(found.nodes.front().first);
}

std::optional<std::string> NodeTable::suggest_node(std::string_view name, std::optional<NameIndex>& prefixes) const {
  if (const auto node = find_other_padding(name)) return this->get_name(*node);
  if (const auto node = find_ignoring_case(name)) return this->get_name(*node);
  const NameRun input = NameRun::parse_name(name);
  // A different number after a known prefix is a different machine, not a typo.
  if (!find_stems(input).empty()) return std::nullopt;
  if (!prefixes) {
    std::vector<std::string_view> all;
    for (const Run& run : runs_) {
      if (run.stem == all.size()) all.push_back(run.names.prefix);
    }
    prefixes.emplace(std::move(all));
  }
  const std::optional<std::string> prefix = prefixes->suggest_correction(input.prefix);
  const std::string suggestion = prefix.value_or("").append(name.substr(input.prefix.size()));
  return prefix && find_node(suggestion) ? std::optional(suggestion) : std::nullopt;
}

}  // namespace fleetc
