#include "compiler/workflows/evaluation/runs_on.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

bool is_empty_text(const Value& value) { return convert_to_text(value).text.empty(); }

// Returns `group` as text, or an unknown if GitHub rejects it.
Value validate_group(const Value& group, PathExplorer& paths) {
  constexpr std::array<std::string_view, 4> prefixes = {"org", "organization", "ent", "enterprise"};
  const std::vector<std::string_view> parts = split_text(group.text, '/');
  const bool has_valid_prefix =
      parts.size() < 2 || (parts.size() == 2 && !parts[1].empty() && std::ranges::contains(prefixes, parts[0]));
  if (!group.is_collection() && (!group.is_known() || has_valid_prefix)) return convert_to_text(group);
  paths.add_error({group.origin.excerpt, "this is not the name of a runner group",
                   "write one name, with at most one of " + format_names(prefixes, "or") + " and a `/` before it"});
  return Value::make_unknown("group", group.origin.excerpt);
}

LabelSet make_label_set(const Value& runs_on, PathExplorer& paths) {
  LabelSet set;
  Value labels = runs_on;
  if (runs_on.kind == Value::Kind::Map) {
    labels = get_member(runs_on, "labels");
    for (std::size_t index = 0; index < runs_on.get_parts().size(); index += 2) {
      const Value& key = runs_on.get_parts()[index];
      if (equals_ignoring_case(key.text, "group") || equals_ignoring_case(key.text, "labels")) continue;
      paths.add_error({key.origin.excerpt, fmt::format("`runs-on` has no key {}", quote_code(key.text)),
                       "its keys are `group` and `labels`"});
      if (is_empty_text(labels)) labels = Value::make_unknown("labels", key.origin.excerpt);
    }
    if (const Value group = get_member(runs_on, "group"); !is_empty_text(group))
      set.group = validate_group(group, paths);
    if (set.group && is_empty_text(labels)) return set;
  }
  set.labels = labels.kind == Value::Kind::List ? get_elements(labels) : std::vector{labels};
  if (set.labels.empty() && !set.group) set.labels.push_back({Value::Kind::Null, labels.origin});
  for (Value& label : set.labels) {
    if (!label.is_collection()) label = convert_to_text(std::move(label));
  }
  return set;
}

// Docker accepts `--gpus 2`, `--gpus=2`, `--gpus count=2` and `--gpus '"device=0,1"'`. `all` yields no count.
OptionalField<Fraction> parse_gpus_option(const Value& options) {
  constexpr std::string_view flag = "--gpus";
  const std::size_t flag_offset = options.kind == Value::Kind::Text ? options.text.rfind(flag) : std::string::npos;
  if (flag_offset == std::string::npos) return std::nullopt;
  const std::size_t begin =
      std::min(options.text.find_first_not_of("= \t\r\n'\"", flag_offset + flag.size()), options.text.size());
  const std::size_t end = std::min(options.text.find_first_of(" \t\r\n'\"", begin), options.text.size());
  const Value argument = TextSlicer(options).slice_text(begin, end);
  if (!argument.is_known() || begin == flag_offset + flag.size()) return std::nullopt;
  const Span span = split_pieces(argument).back().origin.excerpt.get_span();
  const bool lists_devices = argument.text.starts_with("device=");
  Count count = 0;
  for (std::string_view item : split_text(argument.text, ',')) {
    if (item.starts_with("count=") || item.starts_with("device=")) item.remove_prefix(item.find('=') + 1);
    if (lists_devices && item != "all" && !item.contains('=')) ++count;
    if (!lists_devices) count = take_number<Count>(item).value_or(count);
  }
  if (count <= 0 || count > limits::count) return std::nullopt;
  return Located<Fraction>{count, span};
}

// An empty image means no container, and an unknown image may be empty.
void add_container(const Container& container, const Value& value, JobRun& job, LabelSet& set) {
  const Value image = value.kind == Value::Kind::Map ? get_member(value, "image") : value;
  if (image.kind == Value::Kind::Text && !image.text.empty() && !set.needs_linux) {
    set.needs_linux = {std::string(container.key), container.image.excerpt.get_use_span()};
  }
  if (container.key != "container" || !(image.kind == Value::Kind::Unknown || is_truthy(image))) return;
  set.lacks_container = false;
  set.gpus =
      parse_gpus_option(container.options ? job.evaluate_expression(*container.options) : get_member(value, "options"));
}

}  // namespace

LabelSet evaluate_request(JobRun& job) {
  if (!job.get_job().runs_on) return {};
  LabelSet set = make_label_set(job.evaluate_expression(*job.get_job().runs_on), job.get_run().get_scenario().paths);
  for (const Container& container : job.get_job().containers) {
    if (set.needs_linux) break;
    const Value value = job.evaluate_expression(container.image);
    for (const Value& each : container.is_service_map ? get_elements(value) : std::vector{value})
      add_container(container, each, job, set);
  }
  return set;
}

}  // namespace fleetc::github
