#include "compiler/frontend/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <unordered_map>

#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string format_kind_title(const KindSpec& kind) {
  return kind.variant.empty() ? std::string(kind.keyword) : fmt::format("{} {}", kind.keyword, kind.variant);
}

std::string format_field_help(const FieldSpec& field) {
  return fmt::format("`{}` ({}): {}{}", field.name, describe_type(field), fold_case(field.help.front()),
                     field.help.substr(1));
}

class Binder {
 public:
  Binder(Trace iteration, Evaluator& evaluator, FrontEnd& front)
      : iteration_(iteration), evaluator_(evaluator), front_(front) {}

  std::optional<Record> bind_record(Syntax declaration) {
    front_.context.budget.consume_work(cost::declaration, declaration.get_span());
    const std::optional<Syntax> name = declaration.get_child(1);
    if (!name || !bind_head(*declaration.get_child(0), *name)) {
      front_.skipped.add_text(declaration.get_source());
      return std::nullopt;
    }
    record_.has_error = declaration.has_error();
    if (const std::optional<Syntax> fields = declaration.get_child(2)) {
      record_.fields.reserve(std::min(fields->count_children(), record_.kind->fields.size()));
      for (const Syntax field : *fields) {
        const bool had_error = std::exchange(record_.has_error, field.has_error());
        if (!field.has_error()) bind_field(field);
        if (record_.has_error && record_.kind->kind == Kind::Pool)
          front_.skipped_pool_fields.add_text(field.get_source());
        record_.has_error |= had_error;
      }
    } else if (record_.has_error) {
      front_.skipped.add_text(declaration.get_source());
    }
    check_additions();
    check_required_fields();
    return std::move(record_);
  }

 private:
  bool bind_head(Syntax keyword, Syntax name_syntax) {
    const Value name = evaluator_.evaluate_value(name_syntax);
    record_.kind = find_kind(keyword.get_source(), name.text, front_.context.formats->get_schema());
    record_.file = keyword.get_span().file;
    if (record_.kind == nullptr) {
      report_unknown_kind(keyword, name);
      front_.skipped.add_text(name.text);
      return false;
    }
    const FieldSpec as_field{"name", record_.kind->name_type, ""};
    if (name.kind == Value::Kind::Text) {
      const SourceLocation location{name_syntax.get_span(), iteration_};
      record_.name = {name.text, {}, location};
      if (read_scalar(name, as_field, location, front_)) return true;
    } else {
      report_wrong_shape(name, as_field, {name_syntax.get_span(), iteration_});
    }
    front_.skipped.add_unknown_text();
    return false;
  }

  void report_unknown_kind(Syntax keyword, const Value& name) {
    std::vector<std::string_view> keywords;
    std::vector<std::string_view> variants;
    for (const KindSpec& kind : front_.context.formats->get_schema()) {
      if (std::ranges::count(keywords, kind.keyword) == 0) keywords.push_back(kind.keyword);
      if (kind.keyword == keyword.get_source()) variants.push_back(kind.variant);
    }
    if (variants.empty()) {
      const std::string help = "the kinds are " + format_names(keywords);
      keywords.insert(keywords.end(), {"import", "let", "for", "if", "module", "use"});
      report_unknown_name(keyword.get_span(), keyword.get_source(),
                          "there is no kind " + quote_code(keyword.get_source()), keywords, help);
    } else if (name.kind != Value::Kind::Invalid) {
      report_unknown_name({name.span, iteration_}, name.text,
                          fmt::format("fleetc cannot {} {}", keyword.get_source(), quote_code(name.text)), variants,
                          fmt::format("it can {} {}", keyword.get_source(), format_names(variants)));
    }
  }

  void report_unknown_name(const SourceLocation& location, std::string_view name, std::string message,
                           std::span<const std::string_view> candidates, std::string fallback) {
    const std::optional<std::string> suggestion = suggest_name(name, candidates);
    add_suggestion(front_.report_diagnostic(Code::UnknownName, location, name, std::move(message))
                       .set_help(suggestion ? "" : std::move(fallback)),
                   front_.context.sources, name, suggestion);
  }

  void report_wrong_shape(const Value& value, const FieldSpec& field, const SourceLocation& location) {
    record_.has_error = true;
    if (value.kind == Value::Kind::Invalid) return;
    const char* actual = value.kind == Value::Kind::List   ? "a list"
                         : value.kind == Value::Kind::Text ? "one value"
                         : value.kind == Value::Kind::Null ? "`null`"
                                                           : "fields";
    const char* expected = is_record_type(field.type) ? "fields" : field.is_list ? "a list" : "one value";
    front_
        .report_diagnostic(Code::BadValue, location, field.name,
                           fmt::format("`{}` takes {}, not {}", field.name, expected, actual))
        .set_help(field.help.empty() ? "use a `for` loop to declare several" : format_field_help(field));
  }

  const FieldSpec* find_field_spec(const Value& key) {
    const FieldSpec* field = key.kind == Value::Kind::Text ? record_.kind->find_field(key.text) : nullptr;
    if (field == nullptr && key.kind != Value::Kind::Invalid) {
      std::vector<std::string_view> names;
      names.reserve(record_.kind->fields.size());
      for (const FieldSpec& known : record_.kind->fields) names.push_back(known.name);
      report_unknown_name(key.span, key.text,
                          fmt::format("`{}` has no field {}", format_kind_title(*record_.kind), quote_code(key.text)),
                          names, "its fields are " + format_names(names));
    }
    return field;
  }

  void report_duplicate_key(const Value& key, Span first) {
    front_
        .report_diagnostic(Code::Duplicate, key.span, key.text, fmt::format("{} is stated twice", quote_code(key.text)))
        .add_note("first stated here", first)
        .set_help("remove one");
  }

  void bind_field(Syntax syntax) {
    const Syntax value_syntax = *syntax.get_child(1);
    const Value key = evaluator_.evaluate_value(*syntax.get_child(0));
    const FieldSpec* field = find_field_spec(key);
    // A condition, also under a misspelt key, reads `pool`, which is not defined yet.
    const bool is_deferred = field != nullptr ? field->type == Type::Condition : record_.kind->kind == Kind::Assert;
    const Value value = is_deferred ? Value() : evaluator_.evaluate_value(value_syntax);
    if (field == nullptr) {
      record_.has_error = true;
      return;
    }
    for (const auto* bound : {&record_.fields, &record_.additions}) {
      const auto first = std::ranges::find(*bound, field, &BoundField::spec);
      if (first != bound->end()) return report_duplicate_key(key, first->key);
    }
    if (syntax.is_append() && !field->is_list && !is_record_type(field->type)) {
      return report_invalid_addition(key.span, *field, fmt::format("`{}` is not a list or a record", field->name));
    }
    value_span_ = value_syntax.get_span();
    use_trace_.reset();
    items_.clear();
    if (is_deferred) {
      record_.condition = evaluator_.defer_condition(value_syntax);
    } else if (is_record_type(field->type)) {
      bind_entries(value, *field);
    } else if (field->is_list) {
      front_.context.budget.consume_work(value.node_count * cost::value, value_span_);
      bind_list(value, *field);
    } else {
      bind_item(value.text, value, *field);
    }
    (syntax.is_append() ? record_.additions : record_.fields)
        .push_back({field, key.span, {value_span_, iteration_}, front_.arena.copy_items<Item>(items_)});
  }

  void report_invalid_addition(Span key, const FieldSpec& field, std::string_view reason) {
    record_.has_error = true;
    front_
        .report_diagnostic(Code::BadValue, {key, iteration_}, field.name,
                           fmt::format("`+=` has nothing to add to, as {}", reason))
        .set_help("write `=`; `+=` adds to a list or a record in an `amend`, in an `override` or beside `like`");
  }

  // Reports each `+=` in a declaration that does not start from other fields, and treats it as `=`.
  void check_additions() {
    const Kind kind = record_.kind->kind;
    if (record_.additions.empty() || kind == Kind::Amend || kind == Kind::Override) return;
    if (std::ranges::contains(record_.fields, "like", [](const BoundField& field) { return field.spec->name; })) return;
    const bool had_error = record_.has_error;
    for (const BoundField& addition : std::exchange(record_.additions, {})) {
      if (!had_error)
        report_invalid_addition(addition.key, *addition.spec,
                                fmt::format("this `{}` is not `like` another", record_.kind->keyword));
      record_.fields.push_back(addition);
    }
  }

  void bind_entries(const Value& value, const FieldSpec& field) {
    if (value.kind != Value::Kind::Fields) return report_wrong_shape(value, field, locate_value(value, field));
    std::unordered_map<std::string_view, Span> seen;
    for (std::size_t i = 0; i < value.items.size(); i += 2) {
      const Value& key = value.items[i];
      const FieldSpec key_field{field.name, Type::Name, field.help};
      if (key.kind != Value::Kind::Text) return report_wrong_shape(key, key_field, locate_value(key, field));
      if (!read_scalar(key, key_field, locate_value(key, field), front_)) continue;
      const auto [first, is_new] = seen.try_emplace(key.text, key.span);
      if (!is_new) report_duplicate_key(key, first->second);
      bind_item(key.text, value.items[i + 1],
                {field.name, field.type == Type::Tags ? Type::Tags : Type::AnyCount, field.help});
    }
  }

  // An inner list joins the outer one, unless it is written among the `values` of an `assume`: that is a label set.
  void bind_list(const Value& value, const FieldSpec& field) {
    const auto bind_items = [&](const Value& list) {
      for_each_flattened(list, [&](const Value& item) { bind_item(item.text, item, field); });
    };
    if (record_.kind->kind != Kind::Assume || field.name != "values" || value.kind != Value::Kind::List)
      return bind_items(value);
    for (const Value& inner : value.items) {
      const std::size_t first_label = items_.size();
      bind_items(inner);
      if (inner.kind != Value::Kind::List || !inner.is_literal || !value.span.contains(inner.span) ||
          items_.size() == first_label)
        continue;
      std::string json;
      for (const Item& label : std::span(items_).subspan(first_label))
        json += fmt::format("{}{:?}", json.empty() ? '[' : ',', label.text);
      items_.resize(first_label);
      items_.push_back({front_.arena.copy_text(json + ']'), {}, locate_value(inner, field)});
    }
  }

  void bind_item(std::string_view text, const Value& value, const FieldSpec& field) {
    const SourceLocation location = locate_value(value, field);
    if (value.kind != Value::Kind::Text) return report_wrong_shape(value, field, location);
    const std::optional<TypedValue> scalar = read_scalar(value, field, location, front_);
    if (scalar) items_.push_back({text, *scalar, location});
    record_.has_error |= !scalar;
  }

  // A diagnostic about a value from a `let` or a loop points to its definition. The first note shows the use.
  SourceLocation locate_value(const Value& value, const FieldSpec& field) {
    if (value_span_.contains(value.span)) return {value.span, iteration_};
    if (!use_trace_)
      use_trace_ = front_.context.diagnostics.add_trace_step(
          {TraceStep::Kind::Use, value_span_, std::string(field.name), "", iteration_});
    return {value.span, use_trace_};
  }

  void check_required_fields() {
    for (const FieldSpec& field : record_.kind->fields) {
      if (!field.required || record_.has_error || record_.find_field(field.name) != nullptr) continue;
      front_
          .report_diagnostic(Code::MissingField, record_.name.location, field.name,
                             fmt::format("this `{}` needs `{}`", format_kind_title(*record_.kind), field.name))
          .set_help(fmt::format("add {}", format_field_help(field)));
    }
  }

  Trace iteration_;
  Evaluator& evaluator_;
  FrontEnd& front_;
  Record record_;
  Span value_span_;
  Trace use_trace_;
  std::vector<Item> items_;
};

}  // namespace

bool are_fields_equal(const BoundField& a, const BoundField& b) {
  const auto list_values = [](const BoundField& field) {
    std::vector<std::pair<std::string_view, TypedValue>> values;
    values.reserve(field.items.size());
    for (const Item& item : field.items) {
      const bool has_text = is_record_type(field.spec->type) || std::holds_alternative<std::monostate>(item.value);
      values.emplace_back(has_text ? item.text : "", item.value);
    }
    if (field.spec->amend_policy == AmendPolicy::Append) std::ranges::sort(values);
    return values;
  };
  return list_values(a) == list_values(b);
}

const BoundField* Record::find_field(std::string_view field_name) const {
  assert(field_name == "until" || kind->find_field(field_name) != nullptr);
  const auto found = std::ranges::find(fields, field_name, [](const BoundField& bound) { return bound.spec->name; });
  return found == fields.end() ? nullptr : &*found;
}

std::span<const Item> Record::get_items(std::string_view field_name) const {
  const BoundField* found = find_field(field_name);
  return found == nullptr ? std::span<const Item>() : found->items;
}

const Item* Record::find_item(std::string_view field_name) const {
  const std::span<const Item> found = get_items(field_name);
  return found.empty() ? nullptr : &found.front();
}

std::string Record::get_text(std::string_view field_name) const {
  const Item* found = find_item(field_name);
  return found == nullptr ? std::string() : std::string(found->text);
}

OptionalField<std::string> Record::get_optional_text(std::string_view field_name) const {
  const Item* found = find_item(field_name);
  return found == nullptr ? OptionalField<std::string>()
                          : Located<std::string>{std::string(found->text), found->location};
}

std::optional<Record> bind_declaration(Syntax declaration, Trace iteration, Evaluator& evaluator, FrontEnd& front) {
  return Binder(iteration, evaluator, front).bind_record(declaration);
}

}  // namespace fleetc
