#include "compiler/workflows/evaluation/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// GitHub ignores case by converting to upper case, so `a` sorts before `[`.
unsigned char convert_to_upper(char c) {
  return static_cast<unsigned char>(is_letter(c) ? fold_case(c) - 'a' + 'A' : c);
}

const Value* find_first_unknown(std::span<const Value> values) {
  for (const Value& value : values) {
    if (value.kind == Value::Kind::Unknown) return &value;
    if (const Value* inner = find_first_unknown(value.get_parts())) return inner;
  }
  return nullptr;
}

}  // namespace

Value Value::make_collection(Kind kind, std::vector<Value> parts, const Excerpt& excerpt) {
  return {kind, {excerpt}, "", 0, std::make_shared<const std::vector<Value>>(std::move(parts))};
}

Value Value::extract_part(const Value& part) const {
  Value result = part;
  result.origin.reads.append_range(origin.reads);
  return result;
}

std::vector<Value> get_elements(const Value& collection) {
  std::vector<Value> found;
  if (!collection.is_collection()) return found;
  const std::size_t step = collection.kind == Value::Kind::Map ? 2 : 1;
  for (std::size_t index = step - 1; index < collection.get_parts().size(); index += step) {
    found.push_back(collection.extract_part(collection.get_parts()[index]));
  }
  return found;
}

std::optional<Value> find_member(const Value& container, const Value& key) {
  const std::span<const Value> parts = container.get_parts();
  if (container.kind == Value::Kind::List) {
    const double index = convert_to_number(key);
    if (index >= 0 && index < static_cast<double>(parts.size())) {
      return container.extract_part(parts[static_cast<std::size_t>(index)]);
    }
  } else if (container.kind == Value::Kind::Map && !key.is_collection()) {
    const std::string name = convert_to_text(key).text;
    for (std::size_t index = 0; index < parts.size(); index += 2) {
      if (equals_ignoring_case(parts[index].text, name)) return container.extract_part(parts[index + 1]);
    }
  } else if (container.kind == Value::Kind::Unknown) {
    return get_unknown_member(container, key);
  }
  return std::nullopt;
}

Value get_member(const Value& container, const Value& key) {
  std::optional<Value> found = find_member(container, key);
  return found ? std::move(*found) : Value{Value::Kind::Null, container.origin};
}

Value get_member(const Value& container, std::string_view key) {
  return get_member(container, Value::make_text(std::string(key), {}));
}

Value get_unknown_member(Value unknown, const Value& key) {
  unknown.text += '.';
  unknown.text += key.kind == Value::Kind::Text ? fold_case(key.text) : fold_case(convert_to_text(key).text);
  return unknown;
}

bool is_truthy(const Value& value) {
  if (value.kind == Value::Kind::Text) return !value.text.empty();
  return value.is_collection() || (value.number != 0 && !std::isnan(value.number));
}

double convert_to_number(const Value& value) {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  if (value.kind != Value::Kind::Text) return value.is_collection() ? not_a_number : value.number;
  const std::string_view text = trim_whitespace(value.text);
  return text.empty() ? 0 : parse_number_or_infinity(text).value_or(not_a_number);
}

bool is_loosely_equal(const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Text && b.kind == Value::Kind::Text) return equals_ignoring_case(a.text, b.text);
  if (a.is_collection() && b.is_collection()) {
    // Collections compare by identity. A YAML literal is rebuilt on each read, so its node is compared too.
    const YamlNode* node = a.origin.excerpt.node;
    return a.shared_parts == b.shared_parts || (node != nullptr && node == b.origin.excerpt.node && !node->is_scalar());
  }
  return convert_to_number(a) == convert_to_number(b);
}

bool is_loosely_less(const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Text && b.kind == Value::Kind::Text) {
    return std::ranges::lexicographical_compare(a.text, b.text, {}, convert_to_upper, convert_to_upper);
  }
  return convert_to_number(a) < convert_to_number(b);
}

Value convert_to_text(Value value) {
  std::string text;
  switch (value.kind) {
    case Value::Kind::Text:
    case Value::Kind::Unknown: return value;
    case Value::Kind::Null: break;
    case Value::Kind::Boolean: text = value.number != 0 ? "true" : "false"; break;
    case Value::Kind::Number: text = format_js_number(value.number); break;
    case Value::Kind::List: text = "Array"; break;
    case Value::Kind::Map: text = "Object"; break;
  }
  return {Value::Kind::Text, std::move(value.origin), std::move(text)};
}

std::string_view get_spelling(const Value& text) {
  return text.kind == Value::Kind::Unknown ? Value::placeholder_text : text.text;
}

std::vector<Value> split_pieces(const Value& text) {
  if (text.kind != Value::Kind::Text || text.get_parts().empty()) return {text};
  return transform_to_vector(text.get_parts(), [&](const Value& piece) { return text.extract_part(piece); });
}

Value concatenate_values(std::span<const Value> values, const Excerpt& excerpt) {
  Value joined = Value::make_text("", excerpt);
  std::vector<Value> all;
  for (const Value& value : values) {
    for (Value& piece : split_pieces(convert_to_text(value))) {
      joined.text += get_spelling(piece);
      joined.has_placeholders |= piece.kind == Value::Kind::Unknown;
      all.push_back(std::move(piece));
    }
  }
  if (joined.has_placeholders && joined.text == Value::placeholder_text) return *find_first_unknown(all);
  if (all.size() == 1) return std::move(all.front());
  joined.shared_parts = std::make_shared<const std::vector<Value>>(std::move(all));
  return joined;
}

Value TextSlicer::slice_text(std::size_t begin, std::size_t end) {
  std::vector<Value> found;
  for (; next_ < pieces_.size() && next_offset_ <= end; ++next_) {
    const Value& piece = pieces_[next_];
    const std::size_t size = get_spelling(piece).size();
    const std::size_t from = std::min(begin - std::min(begin, next_offset_), size);
    const std::size_t to = std::min(end - next_offset_, size);
    if (from == 0 && to == size && next_offset_ >= begin) {
      found.push_back(piece);
    } else if (from < to) {
      Value& part = found.emplace_back(Value{Value::Kind::Text, piece.origin, piece.text.substr(from, to - from)});
      if (piece.origin.excerpt.get_text().size() == size)
        part.origin.excerpt = piece.origin.excerpt.make_slice(from, to - from);
    }
    if (to < size) break;
    next_offset_ += size;
  }
  return concatenate_values(found, excerpt_);
}

Value derive_unknown(std::string_view operation, std::span<const Value> operands, const Excerpt& excerpt) {
  std::string name = fmt::format("{}(", operation);
  for (const Value& operand : operands) name += make_identity_key(operand) + ",";
  const Value* cause = find_first_unknown(operands);
  return {Value::Kind::Unknown, cause != nullptr ? cause->origin : Origin{excerpt}, name + ")"};
}

std::string make_identity_key(const Value& value) {
  if (value.kind == Value::Kind::Unknown) return value.text;
  if (value.kind == Value::Kind::Text && !value.has_placeholders)
    return std::to_string(value.text.size()) + '\'' + value.text;
  if (!value.shared_parts) return convert_to_text(value).text;
  return derive_unknown(value.kind == Value::Kind::Text ? "text" : "collection", value.get_parts(), {}).text;
}

}  // namespace fleetc::github
