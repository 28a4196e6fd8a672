#include "importers/runner_list/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "support/json.h"
#include "support/text.h"
#include "support/yaml.h"

namespace fleetc {
namespace {

// Masks the escapes and characters on which JSON and YAML differ, without changing any offset.
std::string mask_json_for_yaml(std::string json) {
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\') json.replace(i, 2, "__");
    if (static_cast<unsigned char>(json[i]) > '~') json[i] = '_';
    if (json[i] < ' ') json[i] = ' ';
  }
  return json;
}

// The JSON library provides no source spans, but the YAML reader does. The former therefore validates the text and
// decodes its strings, and the latter traverses a masked copy.
class RunnerListReader {
 public:
  RunnerListReader(FileId file, Context& context) : file_(file), context_(context) {}

  std::optional<RunnerList> read_list() && {
    const std::string_view text = context_.sources[file_].get_text();
    if (trim_whitespace(text).empty())
      report_error(Code::Syntax, Span::from_offsets(file_, 0, 0), "the list of runners is empty");
    while (ok_ && (offset_ = text.find_first_not_of(" \t\r\n", offset_)) != std::string_view::npos) {
      const Span start = Span::from_offsets(file_, offset_, offset_ + 1);
      if (text[offset_] != '{' && text[offset_] != '[') {
        report_error(Code::Syntax, start, std::string(invalid_json_message));
      } else if (const std::optional<std::size_t> length = measure_json(text.substr(offset_), start).length) {
        read_pages(text.substr(offset_, *length));
        offset_ += *length;
      } else {
        report_error(Code::Syntax, Span::from_offsets(file_, text.size(), text.size()),
                     "the list of runners is cut short");
      }
    }
    list_.omitted_count = std::max<Count>(0, expected_count_ - count_runners());
    return ok_ ? std::optional(std::move(list_)) : std::nullopt;
  }

 private:
  static constexpr std::string_view invalid_json_message = "the list of runners is not JSON from here on";

  Count count_runners() const { return static_cast<Count>(registrations_.size()); }
  Span get_file_span(Span span) const { return Span::from_offsets(file_, offset_ + span.begin, offset_ + span.end); }

  bool report_error(Code code, Span span, std::string message) {
    if (!std::exchange(ok_, false)) return false;
    context_.diagnostics.add_diagnostic(code, span, "", std::move(message))
        .set_help("make the file with `gh api --paginate repos/OWNER/REPO/actions/runners`, without `--jq`");
    return false;
  }

  bool check_type(bool is_valid, const YamlNode& node, std::string_view subject, std::string_view type) {
    return is_valid || report_error(Code::BadValue, get_file_span(node.get_use_span()),
                                    fmt::format("{} must be {}", subject, type));
  }

  // Treats a null field as absent.
  const YamlNode* find_field(const YamlNode& object, std::string_view key, bool required = false) {
    const YamlNode* value = object.find(key);
    if (value != nullptr && !value->is_null()) return value;
    const Span brace{file_, object.get_span().begin, object.get_span().begin + 1};
    if (required) report_error(Code::MissingField, get_file_span(brace), "this object has no " + quote_code(key));
    return nullptr;
  }

  std::string read_string(const YamlNode& object, std::string_view key) {
    const YamlNode* value = find_field(object, key);
    if (value == nullptr ||
        !check_type(value->get_style() == YamlNode::Style::DoubleQuoted, *value, quote_code(key), "a string")) {
      return "";
    }
    return decode_json_string(context_.sources.get_text(get_file_span(value->get_span())));
  }

  std::pair<std::string, Span> read_name(const YamlNode& object) {
    const YamlNode* value = find_field(object, "name", true);
    if (value == nullptr) return {};
    const Span span = get_file_span(value->get_span());
    std::string name = read_string(object, "name");
    if (name.empty()) report_error(Code::BadValue, span, "`name` is empty");
    return {std::move(name), Span{file_, span.begin + 1, span.end - 1}};
  }

  std::span<const YamlNode> read_objects(const YamlNode* array, std::string_view subject) {
    if (array == nullptr || !check_type(array->is_list(), *array, subject, "an array")) return {};
    for (const YamlNode& item : array->get_items()) check_type(item.is_map(), item, "this value", "an object");
    return array->get_items();
  }

  void read_pages(std::string_view json) {
    if (const std::optional<std::size_t> error = find_json_error(json)) {
      report_error(Code::Syntax, get_file_span(Span::from_offsets(file_, *error, *error)),
                   std::string(invalid_json_message));
      return;
    }
    const SourceFile source("", mask_json_for_yaml(std::string(json)));
    Diagnostics errors;
    const auto document =
        read_yaml(source, file_, {.merge_keys = false, .last_key_wins = true}, errors, context_.budget);
    if (!document) {
      const Diagnostic& parse_error = *std::prev(errors.end());
      if (parse_error.code == Code::Limit) throw LimitExceeded(get_file_span(parse_error.span), parse_error.message);
      report_error(Code::Syntax, get_file_span(parse_error.span), std::string(invalid_json_message));
    } else if (const YamlNode& root = document->get_root(); root.is_map()) {
      read_page(root);
    } else {
      if (root.get_items().empty())
        report_error(Code::MissingField, get_file_span(root.get_span()), "this array holds no page of runners");
      for (const YamlNode& page : read_objects(&root, "this value")) read_page(page);
    }
  }

  void read_page(const YamlNode& page) {
    if (const YamlNode* message = find_field(page, "message")) {
      report_error(Code::BadValue, get_file_span(message->get_span()),
                   fmt::format("GitHub answered with an error: {}", read_string(page, "message")));
    }
    Count total = 0;
    if (const YamlNode* total_node = find_field(page, "total_count")) {
      total = std::min(total_node->to_integer().value_or(-1), limits::count);
      check_type(total >= 0, *total_node, "`total_count`", "a whole number");
      list_.total_count = get_file_span(total_node->get_span());
    }
    const Count previous_count = count_runners();
    for (const YamlNode& runner : read_objects(find_field(page, "runners", true), "`runners`")) read_runner(runner);
    // A page that adds runners to a complete list starts another list, as an organisation's after a repository's.
    if (previous_count >= expected_count_ && count_runners() > previous_count) earlier_lists_count_ = previous_count;
    expected_count_ = std::max(expected_count_, earlier_lists_count_ + total);
  }

  void read_runner(const YamlNode& object) {
    RegisteredRunner runner;
    std::tie(runner.name, runner.span) = read_name(object);
    runner.os = read_string(object, "os");
    runner.offline = equals_ignoring_case(read_string(object, "status"), "offline");
    if (const YamlNode* flag = find_field(object, "ephemeral")) {
      runner.ephemeral = flag->get_text() == "true";
      check_type(flag->is_bare() && (runner.ephemeral || flag->get_text() == "false"), *flag, "`ephemeral`",
                 "`true` or `false`");
    }
    for (const YamlNode& label : read_objects(find_field(object, "labels", true), "`labels`")) {
      auto [name, span] = read_name(label);
      runner.labels.push_back({std::move(name), span});
    }

    // A runner repeats if the list shifts between two pages, and a name repeats if it is registered at two levels.
    const YamlNode* id = find_field(object, "id");
    registrations_.insert(fmt::format("{} {}", id == nullptr ? "" : id->get_text(), runner.name));
    const auto [entry, is_new] = by_name_.try_emplace(runner.name, list_.runners.size());
    if (is_new) {
      list_.runners.push_back(std::move(runner));
    } else if (list_.runners[entry->second].offline) {
      list_.runners[entry->second] = std::move(runner);
    }
  }

  FileId file_;
  Context& context_;
  std::size_t offset_ = 0;  // Of the array or object that is being read.
  bool ok_ = true;
  RunnerList list_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_set<std::string> registrations_;
  Count earlier_lists_count_ = 0;  // Runners in the lists before the current one.
  Count expected_count_ = 0;
};

}  // namespace

std::optional<RunnerList> read_runner_list(FileId file, Context& context) {
  std::optional<RunnerList> list;
  if (check_encoding(context.sources[file], file, context.diagnostics)) {
    context.run_within_limits(Span::from_offsets(file, 0, 0),
                              [&] { list = RunnerListReader(file, context).read_list(); });
  }
  return list;
}

Diagnostic& report_truncated_list(const RunnerList& list, std::string_view consequence, Context& context) {
  Diagnostic& diagnostic = context.diagnostics.add_diagnostic(
      Code::NotChecked, list.total_count, "total_count",
      fmt::format("the list leaves out {}, {}", format_count(list.omitted_count, "runner"), consequence));
  diagnostic.severity = Severity::Warning;
  return diagnostic.set_help("pass `--paginate` to `gh api`");
}

std::optional<std::string_view> find_scale_set_name(const RegisteredRunner& runner) {
  const std::string_view name = runner.name;
  constexpr std::string_view infix = "-runner";
  const std::size_t infix_offset = name.rfind(infix);
  if (infix_offset == std::string_view::npos || infix_offset == 0) return std::nullopt;
  const std::string_view prefix = name.substr(0, infix_offset);
  std::string_view suffix = name.substr(infix_offset + infix.size());
  // Kubernetes drops the last dash from a name that would be too long with it.
  if (suffix.starts_with('-')) suffix.remove_prefix(1);
  const auto is_random = [](std::string_view part) {
    return !part.empty() && part.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string_view::npos;
  };
  if (!is_random(suffix)) return std::nullopt;
  constexpr std::size_t random_length = 5;
  const bool is_unlabelled_or_ephemeral = runner.labels.empty() || runner.ephemeral;
  const std::size_t dash = prefix.rfind('-');
  const std::string_view last_part = dash == std::string_view::npos || dash == 0 ? "" : prefix.substr(dash + 1);
  const bool has_old_format =
      is_random(last_part) &&
      (suffix.size() == random_length ? last_part.size() == random_length : is_unlabelled_or_ephemeral);
  const bool has_prefix_label = std::ranges::any_of(
      runner.labels, [&](const RegisteredLabel& label) { return normalize_scale_set_name(label.name) == prefix; });
  if (has_old_format && !has_prefix_label) return prefix.substr(0, dash);
  const bool is_generated = suffix.size() == random_length && (is_unlabelled_or_ephemeral || has_prefix_label);
  return is_generated ? std::optional(prefix) : std::nullopt;
}

std::string normalize_scale_set_name(std::string_view scale_set) {
  std::string name = fold_case(scale_set);
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace fleetc
