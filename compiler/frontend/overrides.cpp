#include "compiler/frontend/overrides.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "compiler/frontend/additions.h"
#include "support/text.h"

namespace fleetc {
namespace {

class PoolOverrider {
 public:
  // `imported` is null unless a `read` imported `pool`.
  PoolOverrider(Record& pool, ImportedPool* imported, FrontEnd& front)
      : pool_(pool), imported_(imported), front_(front) {}

  void apply_all(std::span<const Record* const> overrides) && {
    for (const Record* record : overrides) {
      pool_.has_error |= record->has_error;
      for (const BoundField& field : record->fields) {
        // The items with an error are omitted, so the remaining ones must not be compared.
        const bool is_repeated = record->has_error && replacements_.contains(field.spec->name);
        if (field.spec->amend_policy != AmendPolicy::Ignore && !is_repeated && check_not_imported(field))
          replace_field(field, record->has_error);
      }
    }
    for (const Record* record : overrides) {
      for (const BoundField& addition : record->additions) {
        if (check_not_imported(addition) && check_entries(addition)) apply_addition(pool_, addition, front_);
      }
    }
  }

 private:
  void replace_field(const BoundField& field, bool has_error) {
    const std::string_view name = field.spec->name;
    front_.context.budget.consume_work((1 + field.items.size()) * cost::value, field.location.span);
    if (const auto first = replacements_.find(name); first != replacements_.end()) {
      if (!are_fields_equal(*first->second, field)) report_conflict(name, field.location, first->second->location);
      return;
    }
    if (!has_error) replacements_.emplace(name, &field);
    check_entries(field);
    std::erase_if(pool_.fields, [name](const BoundField& old) { return old.spec->name == name; });
    pool_.fields.push_back({pool_.kind->find_field(name), field.key, field.location, field.items});
    mark_field_known(name, pool_, imported_, front_);
  }

  // Returns false after reporting that another override gives a key of the record `field` a different value.
  bool check_entries(const BoundField& field) {
    if (!is_record_type(field.spec->type)) return true;
    return std::ranges::all_of(field.items, [&](const Item& item) {
      const Item& first = *entries_.try_emplace({field.spec->name, item.text}, &item).first->second;
      if (first.value != item.value)
        report_conflict(fmt::format("{}.{}", field.spec->name, item.text), item.location, first.location);
      return first.value == item.value;
    });
  }

  bool check_not_imported(const BoundField& field) {
    const std::optional<Span> origin = find_imported_field(field.spec->name, pool_, imported_);
    if (!origin) return true;
    front_
        .report_diagnostic(Code::BadValue, field.location, pool_.name.text,
                           fmt::format("the `{}` of pool {} comes from a `read`, so it cannot be overridden",
                                       field.spec->name, quote_code(pool_.name.text)))
        .add_note("this file determines it", *origin)
        .set_help("change that file, or narrow the pattern");
    return false;
  }

  void report_conflict(std::string_view field, const SourceLocation& location, const SourceLocation& other) {
    front_
        .report_diagnostic(Code::BadValue, location, pool_.name.text,
                           fmt::format("two overrides give the {} of pool {} different values", quote_code(field),
                                       quote_code(pool_.name.text)))
        .add_note("the other value is here", other.span)
        .set_help("narrow one pattern, or remove one of the fields");
  }

  Record& pool_;
  ImportedPool* imported_;
  FrontEnd& front_;
  std::unordered_map<std::string_view, const BoundField*> replacements_;
  std::map<std::pair<std::string_view, std::string_view>, const Item*> entries_;  // By field and key.
};

}  // namespace

void apply_overrides(Declarations& declarations, ImportedPoolMap& imported_pools, FrontEnd& front) {
  std::map<std::uint32_t, std::vector<const Record*>> by_pool;
  for (const Record* record : declarations.get_records(Kind::Override)) {
    for (const auto& match : declarations.match_records(Kind::Pool, {&record->name, 1})) {
      front.context.budget.consume_work(cost::value, record->name.location.span);
      by_pool[match.value->index].push_back(record);
    }
  }
  for (const auto& [index, overrides] : by_pool) {
    PoolOverrider(*declarations.get_records(Kind::Pool)[index], find_imported_pool(imported_pools, index), front)
        .apply_all(overrides);
  }
}

}  // namespace fleetc
