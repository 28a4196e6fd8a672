#include <nlohmann/json.hpp>

#include <algorithm>

#include "compiler/workflows/evaluation/functions.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

using Json = nlohmann::ordered_json;

// The JSON library reports no offsets, so it parses `text`, in which each string is replaced by its index in `strings`.
struct JsonSkeleton {
  std::string text;
  std::vector<Value> strings;
};

bool unescape_json(Value& string) {
  if (string.kind != Value::Kind::Text || !string.text.contains('\\')) return true;
  std::vector<Value> parts = split_pieces(string);
  for (Value& piece : parts) {
    if (piece.kind != Value::Kind::Text) continue;
    const auto decoded = Json::parse('"' + piece.text + '"', nullptr, false);
    if (!decoded.is_string()) return false;
    piece.text = decoded.get<std::string>();
  }
  string = concatenate_values(parts, string.origin.excerpt);
  return true;
}

// GitHub's parser also accepts single quotes and a trailing comma, and workflows rely on both.
std::optional<JsonSkeleton> extract_strings(const Value& json) {
  const std::string_view text = json.text;
  JsonSkeleton skeleton;
  TextSlicer slicer(json);
  std::size_t depth = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (c == '"' || c == '\'') {
      const std::size_t begin = ++offset;
      while (offset < text.size() && text[offset] != c) offset += text[offset] == '\\' ? 2U : 1U;
      if (offset >= text.size()) return std::nullopt;
      skeleton.text += '"' + std::to_string(skeleton.strings.size()) + '"';
      if (!unescape_json(skeleton.strings.emplace_back(slicer.slice_text(begin, offset)))) return std::nullopt;
      continue;
    }
    if ((c == '[' || c == '{') && ++depth > limits::depth) return std::nullopt;
    if (c == ']' || c == '}') {
      if (depth-- == 0) return std::nullopt;
      const std::size_t last = skeleton.text.find_last_not_of(" \t\r\n");
      if (skeleton.text[last] == ',') skeleton.text.resize(last);
    }
    skeleton.text += c;
  }
  return skeleton;
}

std::optional<Value> restore_strings(const Json& json, const JsonSkeleton& skeleton, const Origin& origin) {
  const auto get_string = [&](const std::string& number) { return skeleton.strings[std::stoul(number)]; };
  if (json.is_string()) return get_string(json.get<std::string>());
  if (json.is_null()) return Value{Value::Kind::Null, origin};
  if (json.is_boolean()) return Value{Value::Kind::Boolean, origin, "", json.get<bool>() ? 1.0 : 0.0};
  if (json.is_number()) return Value{Value::Kind::Number, origin, "", json.get<double>()};
  std::vector<Value> parts;
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object() && !parts.emplace_back(get_string(item.key())).is_known()) return std::nullopt;
    std::optional<Value> part = restore_strings(*item, skeleton, origin);
    if (!part) return std::nullopt;
    parts.push_back(std::move(*part));
  }
  return Value::make_collection(json.is_object() ? Value::Kind::Map : Value::Kind::List, std::move(parts),
                                origin.excerpt);
}

class JsonWriter {
 public:
  explicit JsonWriter(const Excerpt& excerpt) : excerpt_(excerpt) {}

  void write_value(const Value& value, const std::string& line_start) {
    if (value.is_collection()) {
      write_collection(value, line_start);
    } else if (value.kind == Value::Kind::Text || value.kind == Value::Kind::Unknown) {
      write_string(value);
    } else if (value.kind == Value::Kind::Null) {
      write_syntax("null");
    } else {
      pieces_.push_back(value);
    }
  }
  Value build_value() const { return concatenate_values(pieces_, excerpt_); }

 private:
  void write_syntax(std::string text) {
    pieces_.emplace_back(Value::make_text(std::move(text), excerpt_)).origin.is_pattern = true;
  }

  // An unknown is written as a string, from which `parse_json_value` restores it.
  void write_string(const Value& string) {
    write_syntax("\"");
    for (Value& piece : split_pieces(string)) {
      if (piece.kind == Value::Kind::Text) {
        const std::string quoted = Json(piece.text).dump(-1, ' ', false, Json::error_handler_t::replace);
        piece.text = quoted.substr(1, quoted.size() - 2);
      }
      pieces_.push_back(std::move(piece));
    }
    write_syntax("\"");
  }

  void write_collection(const Value& value, const std::string& line_start) {
    const bool is_map = value.kind == Value::Kind::Map;
    const std::string indented = line_start + "  ";
    write_syntax(is_map ? "{" : "[");
    for (std::size_t index = 0; index < value.get_parts().size(); ++index) {
      write_syntax(is_map && index % 2 == 1 ? ": " : (index > 0 ? "," : "") + indented);
      write_value(value.extract_part(value.get_parts()[index]), indented);
    }
    write_syntax((value.get_parts().empty() ? "" : line_start) + (is_map ? "}" : "]"));
  }

  Excerpt excerpt_;
  std::vector<Value> pieces_;
};

}  // namespace

std::optional<Value> parse_json_value(const Value& text) {
  const std::optional<JsonSkeleton> skeleton = extract_strings(text);
  if (!skeleton) return std::nullopt;
  const auto json = Json::parse(skeleton->text, nullptr, false, true);
  if (json.is_discarded()) return std::nullopt;
  return restore_strings(json, *skeleton, text.origin);
}

bool may_be_lax_json(std::string_view text) {
  text = trim_whitespace(text);
  const auto is_balanced = [&](char open, char close) {
    return std::ranges::count(text, open) == std::ranges::count(text, close);
  };
  const bool has_trailing_text = (text.starts_with('[') && text.contains(']') && !text.ends_with(']')) ||
                                 (text.starts_with('[') && text.ends_with(']') && !is_balanced('[', ']'));
  return text.contains('{') || text.contains('\\') || has_trailing_text;
}

Value format_json_value(const Value& value, const Excerpt& excerpt) {
  JsonWriter writer(excerpt);
  writer.write_value(value, "\n");
  return writer.build_value();
}

}  // namespace fleetc::github
