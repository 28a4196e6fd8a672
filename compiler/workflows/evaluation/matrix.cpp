#include "compiler/workflows/evaluation/matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.h"

namespace fleetc::github {
namespace {

// Returns whether `read` accesses a variable or a job output, which is always text.
bool is_runtime_text(const Expression& read) {
  return read.kind == Expression::Kind::Context &&
         ((read.text == "vars" && read.operands.size() == 1) || (read.text == "needs" && read.operands.size() == 3));
}

// Two jobs that iterate over one unknown list may have different items, so the name includes `scope`.
Value make_unknown_item(const Value& unknown, std::string_view scope) {
  Value item = Value::make_unknown(fmt::format("{}[{}]", make_identity_key(unknown), scope), unknown.origin.excerpt);
  item.origin.unknown_read = unknown.origin.unknown_read;
  return item;
}

}  // namespace

Combination::Combination(const Expression& matrix, Evaluator& evaluator, std::string_view scope)
    : matrix_(&matrix), is_constant_(matrix.is_constant()), evaluator_(&evaluator) {
  const Cell resolved = resolve_cell(&matrix);
  const Value* computed = std::get_if<Value>(&resolved);
  if (computed != nullptr && !is_constant_ &&
      (is_runtime_text(matrix) || (computed->kind == Value::Kind::Text && is_truthy(*computed)))) {
    errors_.push_back(
        {matrix.excerpt, "this matrix is text, not a mapping", "make a mapping of the text with `fromJSON`"});
    unknown_entry_ = Value::make_unknown(std::string(scope), matrix.excerpt);
  }
  if (computed != nullptr && !computed->is_known()) unknown_entry_ = make_unknown_item(*computed, scope);
  const Entry top = make_entry(resolved);
  for (const Field& field : top.fields) {
    if (field.key == "include" || field.key == "exclude") continue;
    Row row = make_row(field, fmt::format("{}.{}", scope, field.key));
    if (row.items.empty() && is_constant(field.cell)) {
      errors_.push_back({field.excerpt, fmt::format("row {} of the matrix is empty", quote_code(field.key)),
                         "give it a value, or remove it"});
      row = {field.key, {Value::make_unknown(fmt::format("{}.{}", scope, field.key), field.excerpt)}, true};
    }
    rows_.push_back(std::move(row));
  }
  for (const Field& field : top.fields) {
    if (field.key == "include") unknown_entry_ = read_entries(field, scope, includes_);
    if (field.key == "exclude") excludes_are_known_ = !read_entries(field, scope, excludes_);
  }
  check_excludes();
  // A computed matrix may legitimately be empty, if a condition then skips the job.
  if (rows_.empty() && includes_.empty() && !unknown_entry_ && is_constant_) {
    errors_.push_back({matrix.excerpt, "this matrix has no row and no `include` entry",
                       "write rows under it, as in `os: [linux, macos]`"});
    unknown_entry_ = Value::make_unknown(std::string(scope), matrix.excerpt);
  }
}

void Combination::check_excludes() {
  std::erase_if(excludes_, [&](const Entry& exclude) {
    const auto unknown_field = std::ranges::find(exclude.fields, std::optional<std::size_t>(), &Field::row);
    if (unknown_field == exclude.fields.end()) return false;
    errors_.push_back({unknown_field->excerpt,
                       fmt::format("`exclude` names {}, which is no row of the matrix", quote_code(unknown_field->key)),
                       "correct the key; one that only `include` adds cannot be excluded"});
    return true;
  });
  for (const Entry& exclude : excludes_) {
    for (const Field& field : exclude.fields) rows_[*field.row].in_excludes = true;
  }
}

Value Combination::evaluate_cell(const Cell& cell) {
  if (const Value* value = std::get_if<Value>(&cell)) return *value;
  return evaluator_->evaluate_expression(*std::get<const Expression*>(cell));
}

std::vector<Value> Combination::expand_cell(const Cell& item) {
  if (const Value* value = std::get_if<Value>(&item)) return {*value};
  std::vector<Value> values;
  evaluator_->append_item(*std::get<const Expression*>(item), values);
  return values;
}

bool Combination::is_constant(const Cell& cell) {
  const auto* expression = std::get_if<const Expression*>(&cell);
  return expression != nullptr && (*expression)->is_constant();
}

// Returns a list or map expression unevaluated, and evaluates any other `cell`.
Combination::Cell Combination::resolve_cell(const Cell& cell) {
  const auto* expression = std::get_if<const Expression*>(&cell);
  return expression != nullptr && (*expression)->is_collection() ? cell : Cell(evaluate_cell(cell));
}

Combination::Entry Combination::make_entry(const Cell& resolved) {
  Entry entry;
  const auto add_field = [&](std::string_view key, const Excerpt& excerpt, Cell cell) {
    get_paths().spend_work(cost::value + rows_.size());
    Field& field = entry.fields.emplace_back(Field{fold_case(key), std::move(cell), excerpt});
    const auto row = std::ranges::find(rows_, field.key, &Row::key);
    if (row != rows_.end()) field.row = static_cast<std::size_t>(row - rows_.begin());
  };
  if (const Value* value = std::get_if<Value>(&resolved)) {
    entry.excerpt = value->origin.excerpt;
    for (std::size_t index = 0; value->kind == Value::Kind::Map && index < value->get_parts().size(); index += 2) {
      add_field(value->get_parts()[index].text, value->get_parts()[index].origin.excerpt,
                value->extract_part(value->get_parts()[index + 1]));
    }
  } else {
    const Expression& map = *std::get<const Expression*>(resolved);
    entry.excerpt = map.excerpt;
    for (std::size_t index = 0; map.kind == Expression::Kind::Map && index < map.operands.size(); index += 2) {
      add_field(map.operands[index].text, map.operands[index].excerpt, &map.operands[index + 1]);
    }
  }
  return entry;
}

Combination::Row Combination::make_row(const Field& field, std::string_view scope) {
  Row row{field.key};
  const auto* expression = std::get_if<const Expression*>(&field.cell);
  if (expression != nullptr && (*expression)->kind == Expression::Kind::List) {
    for (const Expression& item : (*expression)->operands) row.items.emplace_back(&item);
  } else if (const Value value = evaluate_cell(field.cell); value.kind == Value::Kind::List) {
    for (Value& item : get_elements(value)) row.items.emplace_back(std::move(item));
  } else {
    row.is_unknown = value.kind == Value::Kind::Unknown;
    row.items.emplace_back(row.is_unknown ? make_unknown_item(value, scope) : value);
    const bool is_computed = !is_constant(field.cell);
    if (row.is_unknown ? expression != nullptr && is_runtime_text(**expression) : is_truthy(value) || !is_computed) {
      errors_.push_back({field.excerpt, fmt::format("{} in the matrix is not a list", quote_code(field.key)),
                         is_computed ? "make a list of the text with `fromJSON`" : "put its values in brackets"});
    }
  }
  get_paths().spend_work(row.items.size() * cost::value);
  return row;
}

// Appends the items of `list` to `entries`, and returns an unknown item if there is one.
std::optional<Value> Combination::read_entries(const Field& list, std::string_view scope, std::vector<Entry>& entries) {
  std::optional<Value> unknown;
  const auto add_entry = [&](const Cell& resolved, bool is_literal) {
    Entry entry = make_entry(resolved);
    if (!entry.fields.empty()) return entries.push_back(std::move(entry));
    if (!is_literal) return;
    errors_.push_back({entry.excerpt, fmt::format("this entry of `{}` has no keys", list.key),
                       "write `KEY: VALUE` in it, or remove it"});
  };
  for (const Cell& item : make_row(list, scope).items) {
    const auto* expression = std::get_if<const Expression*>(&item);
    if (expression != nullptr && ((*expression)->is_collection() || (*expression)->is_constant())) {
      add_entry(item, true);
      continue;
    }
    for (const Value& value : expand_cell(item)) {
      if (!value.is_known()) unknown = value;
      add_entry(value, false);
    }
  }
  return unknown;
}

bool Combination::is_oversized() {
  constexpr std::size_t max_before_excludes = max_jobs * max_jobs;
  std::size_t product = rows_.empty() ? 0 : 1;
  for (const Row& row : rows_) product = std::min(product * row.items.size(), max_before_excludes + 1);
  if (!excludes_are_known_ || product + includes_.size() <= max_jobs) return false;
  std::vector<Value> chosen;
  std::size_t jobs = product > max_before_excludes ? product : count_combinations({}, max_jobs + 1, chosen);
  for (auto include = includes_.begin(); include != includes_.end() && jobs <= max_jobs; ++include) {
    if (count_combinations(*include, 1, chosen) == 0) ++jobs;
  }
  return jobs > max_jobs;
}

// GitHub compares an entry with a combination leaf by leaf, so `expected` may be a subset of a nested value.
bool Combination::matches_filter(const Value& actual, const Value& expected) {
  if (!expected.is_collection()) return evaluator_->get_solver().decide_relation(actual, Relation::Equals, expected);
  const bool is_map = expected.kind == Value::Kind::Map;
  for (std::size_t index = 0; index < expected.get_parts().size(); index += is_map ? 2 : 1) {
    get_paths().spend_work(cost::value + actual.get_parts().size());
    const Value key = is_map ? expected.get_parts()[index] : Value::make_index(index);
    if (!matches_filter(get_member(actual, key), expected.get_parts()[is_map ? index + 1 : index])) return false;
  }
  return true;
}

template <class ReadRow>
bool Combination::matches_filter(const Entry& entry, const ReadRow& read_row) {
  return std::ranges::all_of(entry.fields, [&](const Field& field) {
    return !field.row || matches_filter(read_row(*field.row), evaluate_cell(field.cell));
  });
}

template <class ReadRow>
bool Combination::is_excluded(const ReadRow& read_row) {
  return std::ranges::any_of(excludes_, [&](const Entry& exclude) { return matches_filter(exclude, read_row); });
}

// Counts, up to `max_count`, the row combinations that start with `chosen`, match `filter` and are not excluded.
std::size_t Combination::count_combinations(const Entry& filter, std::size_t max_count, std::vector<Value>& chosen) {
  const PathExplorer::RecursionGuard guard(get_paths());
  const std::size_t row_index = chosen.size();
  if (row_index == rows_.size()) {
    return rows_.empty() || is_excluded([&](std::size_t row) { return chosen[row]; }) ? 0 : 1;
  }
  const Row& row = rows_[row_index];
  const auto expected = std::ranges::find(filter.fields, std::optional(row_index), &Field::row);
  const auto count_with_value = [&](Value value, std::size_t limit) {
    chosen.push_back(std::move(value));
    const std::size_t found = count_combinations(filter, limit, chosen);
    chosen.pop_back();
    return found;
  };
  if (expected == filter.fields.end() && !row.in_excludes)
    return std::min(max_count, row.items.size() * count_with_value({}, max_count));
  std::size_t count = 0;
  for (const Cell& item : row.items) {
    for (Value& value : expand_cell(item)) {
      if (expected != filter.fields.end() && !matches_filter(value, evaluate_cell(expected->cell))) continue;
      count += count_with_value(std::move(value), max_count - count);
      if (count == max_count) return count;
    }
  }
  return count;
}

Combination::Source Combination::choose_source() {
  const std::size_t products = rows_.empty() ? 0 : 1;
  const std::size_t known = products + includes_.size();
  const std::size_t index = get_paths().choose_option(source_, known + (unknown_entry_ ? 1 : 0));
  if (index >= known) return {nullptr, unknown_entry_.has_value()};
  return {index < products ? nullptr : &includes_[index - products]};
}

Value Combination::choose_item(std::size_t row) {
  Row& chosen = rows_[row];
  const std::size_t item = get_paths().choose_option(chosen.item, chosen.items.size());
  if (get_paths().is_abandoned()) return Value::make_null(matrix_->excerpt);
  std::vector<Value> values = expand_cell(chosen.items[item]);
  const std::size_t spliced = get_paths().choose_option(chosen.spliced_item, values.size());
  return get_paths().is_abandoned() ? Value::make_null(matrix_->excerpt) : std::move(values[spliced]);
}

Value Combination::make_unset_value(const Excerpt& excerpt) const {
  Value value = Value::make_null(excerpt);
  value.origin.may_be_guarded = !is_constant_;
  return value;
}

Value Combination::read_key(std::string_view key) {
  const std::string name = fold_case(key);
  const auto find_field = [&](const Entry& entry) {
    get_paths().spend_work(entry.fields.size());
    const auto found = std::ranges::find(entry.fields, name, &Field::key);
    return found != entry.fields.end() ? &*found : nullptr;
  };
  const Source source = choose_source();
  if (source.added != nullptr) {
    const Field* field = find_field(*source.added);
    return field != nullptr ? evaluate_cell(field->cell) : make_unset_value(source.added->excerpt);
  }
  if (!source.is_unknown) {
    const auto row = std::ranges::find(rows_, name, &Row::key);
    if (row != rows_.end()) return choose_item(static_cast<std::size_t>(row - rows_.begin()));
    for (std::size_t later = includes_.size(); later > 0; --later) {
      const Entry& include = includes_[later - 1];
      const Field* field = find_field(include);
      if (field != nullptr && matches_filter(include, [&](std::size_t row_index) { return choose_item(row_index); })) {
        return evaluate_cell(field->cell);
      }
    }
  }
  return unknown_entry_ ? get_member(*unknown_entry_, name) : make_unset_value(matrix_->excerpt);
}

Value Combination::read_all_keys() {
  if (choose_source().is_unknown) return *unknown_entry_;
  std::set<std::string_view> keys;
  for (const Row& row : rows_) keys.insert(row.key);
  for (const Entry& include : includes_) {
    for (const Field& field : include.fields) keys.insert(field.key);
  }
  std::vector<Value> parts;
  for (const std::string_view key : keys) {
    Value value = read_key(key);
    if (value.kind == Value::Kind::Null) continue;
    parts.push_back(Value::make_text(std::string(key), matrix_->excerpt));
    parts.push_back(std::move(value));
  }
  return Value::make_collection(Value::Kind::Map, std::move(parts), matrix_->excerpt);
}

std::optional<std::size_t> Combination::compute_index() {
  const Source source = choose_source();
  if (source.is_unknown) return std::nullopt;
  std::size_t number = 0;
  std::size_t combinations = 1;
  std::size_t spliced = 0;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    if (source.added == nullptr) {
      if (row.is_unknown) return std::nullopt;
      choose_item(index);
      number += combinations * row.item.selected.value_or(0);
      spliced = spliced * max_jobs + row.spliced_item.selected.value_or(0);
    }
    combinations *= row.items.size();
  }
  if (source.added == nullptr) return number + spliced * (combinations + includes_.size());
  return (rows_.empty() ? 0 : combinations) + static_cast<std::size_t>(source.added - includes_.data());
}

bool Combination::is_in_matrix() {
  for (const ValidationError& error : errors_) get_paths().add_error(error);
  const Source source = choose_source();
  if (source.is_unknown) return true;
  // An `include` entry that matches a combination extends it instead of adding one.
  if (std::vector<Value> chosen; source.added != nullptr) return count_combinations(*source.added, 1, chosen) == 0;
  return std::ranges::none_of(rows_, [](const Row& row) { return row.items.empty(); }) &&
         !is_excluded([&](std::size_t row) { return choose_item(row); });
}

}  // namespace fleetc::github
