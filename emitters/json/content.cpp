#include "emitters/json/content.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "compiler/plugin/generated_header.h"
#include "support/json.h"
#include "support/text.h"

namespace fleetc {
namespace {

class JsonFlattener {
 public:
  explicit JsonFlattener(Budget& budget) : budget_(budget) {}

  void add_members(const Json& object, const std::string& scope) {
    member_count += object.size();
    for (const auto& [key, value] : object.items()) add_value(scope, key, value);
  }

  OutputContent content;
  std::size_t member_count = 0;

 private:
  void add_entry(const std::string& scope, std::string name, std::string value) {
    budget_.consume_bytes(sizeof(ContentItem) + scope.size());
    content.items.push_back({.scope = scope, .name = std::move(name), .value = std::move(value)});
  }

  static std::string make_scope(const std::string& name, const std::string& parent) {
    return fmt::format("`{}`{}{}", name, parent.empty() ? "" : " in ", parent);
  }

  void add_value(const std::string& scope, const std::string& name, const Json& value) {
    if (value.is_object()) {
      add_entry(scope, name, "{...}");
      add_members(value, make_scope(name, scope));
    } else if (value.is_array()) {
      add_entry(scope, name, "[...]");
      add_elements(value, make_scope(name, scope));
    } else {
      add_entry(scope, name, serialize_json(value, -1, /*is_ascii_only=*/false));
    }
  }

  // An object with a `name` is a declaration, and is identified by that name rather than by its index.
  void add_elements(const Json& array, const std::string& scope) {
    std::size_t index = 0;
    for (const Json& element : array) {
      if (element.is_string()) {
        add_entry(scope, element.get<std::string>(), "");
      } else if (element.contains("name") && element["name"].is_string()) {
        const auto name = element["name"].get<std::string>();
        add_entry(scope, name, "");
        add_members(element, make_scope(name, scope));
      } else {
        add_value(scope, fmt::format("element {}", index), element);
      }
      ++index;
    }
  }

  Budget& budget_;
};

}  // namespace

std::optional<OutputContent> read_json_content(FileId file, Context& context) {
  const std::string_view text = context.sources[file].get_text();
  const auto report_error = [&](std::size_t offset, std::string message) {
    offset = std::min(offset, text.size());
    context.diagnostics.add_diagnostic(Code::Syntax, Span::from_offsets(file, offset, offset), "", std::move(message));
    return std::nullopt;
  };
  std::expected<Json, std::size_t> parsed = parse_json(text);
  if (!parsed) return report_error(parsed.error(), "invalid JSON");
  Json& document = *parsed;
  if (!document.is_object()) return report_error(0, "expected a JSON object");

  JsonFlattener flattener(context.budget);
  if (const auto header = document.find("generated"); header != document.end() && header->is_string()) {
    const auto& header_text = header->get_ref<const std::string&>();
    if (const auto source = parse_header_source(header_text)) {
      flattener.content.header_source = *source;
      ++flattener.member_count;
      document.erase(header);
    }
  }
  flattener.add_members(document, "");
  // The parser keeps only the last value of a repeated key.
  if (flattener.member_count != measure_json(text).member_count) return report_error(0, "a JSON object repeats a key");
  return std::move(flattener.content);
}

}  // namespace fleetc
