#include "compiler/frontend/amend.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace fleetc {
namespace {

std::string_view get_field_name(const BoundField& field) { return field.spec->name; }

bool is_unknown_field(std::string_view field, const ImportedPool& pool) {
  return std::ranges::contains(pool.unknown, field, &UnknownField::field);
}

class Amender {
 public:
  // `imported` is null unless a `read` imported `record`.
  Amender(Record& record, ImportedPool* imported, FrontEnd& front)
      : record_(record), imported_(imported), front_(front) {}

  void apply_amend(const Record& amend) {
    record_.has_error |= amend.has_error;
    for (const BoundField& field : amend.fields) {
      if (field.spec->amend_policy != AmendPolicy::Ignore && !field.items.empty()) add_field(field);
    }
  }

  void apply_additions(const Record& amend) {
    for (const BoundField& addition : amend.additions) add_items(addition);
  }

 private:
  // Returns the list or record that the pool states, with `=` or `+=`, and that an `amend` may extend.
  BoundField* find_extensible_field(const FieldSpec& spec) {
    if (spec.amend_policy != AmendPolicy::Append) return nullptr;
    for (auto* fields : {&record_.fields, &record_.additions}) {
      const auto found = std::ranges::find(*fields, spec.name, get_field_name);
      if (found != fields->end()) return &*found;
    }
    return nullptr;
  }

  void add_field(const BoundField& added) {
    const std::string_view name = added.spec->name;
    const AmendPolicy policy = added.spec->amend_policy;
    front_.context.budget.consume_work((1 + added.items.size()) * cost::value, added.location.span);
    const auto existing = std::ranges::find(record_.fields, name, get_field_name);
    if (BoundField* extensible = find_extensible_field(*added.spec)) {
      extend_field(*extensible, added);
    } else if (existing == record_.fields.end()) {
      if (find_imported_field(name, record_, imported_)) {
        return report_conflict(added.location, name, fmt::format("its file decides `{}` by leaving it out", name),
                               record_.name.location);
      }
      // An addition keeps the pool's default label and the items that it inherits through `like`.
      (policy == AmendPolicy::Append ? record_.additions : record_.fields)
          .push_back({record_.kind->find_field(name), added.key, added.location, added.items});
    } else if (policy == AmendPolicy::RequireEqual && !are_fields_equal(*existing, added)) {
      report_conflict(added.location, name, fmt::format("`{}` is stated here", name), existing->location);
    }
    mark_field_known(name, record_, imported_, front_);
  }

  // If the pool does not state the field, the items are added after `like` is applied.
  void add_items(const BoundField& added) {
    const std::string_view name = added.spec->name;
    front_.context.budget.consume_work(cost::value, added.location.span);
    const std::optional<Span> origin = find_imported_field(name, record_, imported_);
    if (BoundField* extensible = find_extensible_field(*added.spec)) {
      extend_field(*extensible, added);
    } else if (origin) {
      report_conflict(added.location, name, fmt::format("its file decides `{}`", name), *origin);
    } else {
      record_.additions.push_back(added);
    }
  }

  // Individually registered runners may get additional labels from their deployment. A scale set cannot.
  void extend_field(BoundField& existing, const BoundField& added) {
    const std::string_view name = added.spec->name;
    const bool is_complete =
        name == "labels" && imported_ != nullptr && !imported_->default_labels && !is_unknown_field(name, *imported_);
    std::vector<Item> items(existing.items.begin(), existing.items.end());
    for (const Item& item : added.items) {
      front_.context.budget.consume_work(existing.items.size() * cost::match, item.location.span);
      const auto same = std::ranges::find_if(
          existing.items, [&](const Item& old) { return equals_ignoring_case(old.text, item.text); });
      if (same == existing.items.end() && !is_complete) {
        items.push_back(item);
      } else if (same == existing.items.end()) {
        report_conflict(item.location, name, "its file states all of its labels", existing.location);
      } else if (same->value != item.value) {
        report_conflict(item.location, name, fmt::format("{} is stated here", quote_code(item.text)), same->location);
      }
    }
    existing.items = front_.arena.copy_items<Item>(items);
  }

  void report_conflict(const SourceLocation& location, std::string_view field, std::string note,
                       const SourceLocation& other) {
    front_
        .report_diagnostic(Code::BadValue, location, record_.name.text,
                           fmt::format("this contradicts the `{}` of {} {}", field, record_.kind->keyword,
                                       quote_code(record_.name.text)))
        .add_note(std::move(note), other.span)
        .set_help("an `amend` only adds facts: change the value where it is stated, or narrow the pattern");
  }

  Record& record_;
  ImportedPool* imported_;
  FrontEnd& front_;
};

// The library has no prices, so an `amend` that sets only `price` may name a machine instead of a pool.
Record* find_priced_machine(const Record& amend, Declarations& declarations) {
  const auto is_allowed = [](std::string_view field) {
    return field == "price" || field == "until" || field == "description";
  };
  if (!amend.additions.empty() || !std::ranges::all_of(amend.fields, is_allowed, get_field_name)) return nullptr;
  return declarations.is_declared(Kind::Pool, amend.name.text)
             ? nullptr
             : declarations.find_record(Kind::Machine, amend.name.text);
}

}  // namespace

ImportedPool* find_imported_pool(ImportedPoolMap& imported_pools, std::uint32_t index) {
  const auto found = imported_pools.find(index);
  return found == imported_pools.end() ? nullptr : &found->second;
}

std::optional<Span> find_imported_field(std::string_view name, const Record& pool, const ImportedPool* imported) {
  if (imported == nullptr) return std::nullopt;
  const BoundField* field = pool.find_field(name);
  const bool is_from_file =
      field != nullptr ? field->is_imported : std::ranges::contains(imported->omitted_fields, name);
  if (!is_from_file || (field == nullptr && is_unknown_field(name, *imported))) return std::nullopt;
  return (field != nullptr ? field->location : pool.name.location).span;
}

void mark_field_known(std::string_view name, Record& record, ImportedPool* imported, FrontEnd& front) {
  if (imported != nullptr)
    std::erase_if(imported->unknown, [name](const UnknownField& unknown) { return unknown.field == name; });
  const auto unknown = std::ranges::find(record.fields, "unknown", get_field_name);
  if (unknown == record.fields.end()) return;
  std::vector<Item> items(unknown->items.begin(), unknown->items.end());
  std::erase_if(items, [name](const Item& item) { return item.text == name; });
  unknown->items = front.arena.copy_items<Item>(items);
}

void apply_amends(Declarations& declarations, ImportedPoolMap& imported_pools, FrontEnd& front) {
  // Each `+=` is applied after every `=`, so that the order of the amends does not matter.
  std::vector<std::pair<Amender, const Record*>> additions;
  for (const Record* amend : declarations.get_records(Kind::Amend)) {
    if (Record* machine = find_priced_machine(*amend, declarations)) {
      front.context.references.add_reference(amend->name.location.span, machine->name.location.span, Kind::Machine,
                                             machine->name.text);
      Amender(*machine, nullptr, front).apply_amend(*amend);
      continue;
    }
    for (const auto& match : declarations.match_records(Kind::Pool, {&amend->name, 1})) {
      Record& pool = *declarations.get_records(Kind::Pool)[match.value->index];
      Amender amender(pool, find_imported_pool(imported_pools, pool.index), front);
      amender.apply_amend(*amend);
      if (amend->additions.empty()) continue;
      front.context.budget.consume_work(cost::value, amend->name.location.span);
      additions.emplace_back(amender, amend);
    }
  }
  for (auto& [amender, amend] : additions) amender.apply_additions(*amend);
}

}  // namespace fleetc
