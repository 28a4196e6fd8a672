#include "compiler/frontend/additions.h"

#include <unordered_map>

#include "support/text.h"

namespace fleetc {
namespace {

std::span<const Item> merge_items(const FieldSpec& spec, std::span<const Item> base, std::span<const Item> added,
                                  Span span, FrontEnd& front) {
  const auto make_key = [&](const Item& item) {
    front.context.budget.consume_work(cost::value + item.text.size() / cost::bytes_per_unit, span);
    return spec.type == Type::Label ? fold_case(item.text) : std::string(item.text);
  };
  std::vector<Item> items(base.begin(), base.end());
  std::unordered_map<std::string, std::size_t> indexes;
  for (std::size_t i = 0; i < items.size(); ++i) indexes.emplace(make_key(items[i]), i);
  for (const Item& item : added) {
    const auto [entry, is_new] = indexes.try_emplace(make_key(item), items.size());
    if (is_new) {
      items.push_back(item);
    } else if (is_record_type(spec.type)) {
      items[entry->second] = item;
    }
  }
  return front.arena.copy_items<Item>(items);
}

}  // namespace

void apply_addition(Record& record, const BoundField& addition, FrontEnd& front) {
  const FieldSpec* spec = record.kind->find_field(addition.spec->name);
  auto field = std::ranges::find(record.fields, spec, &BoundField::spec);
  if (field == record.fields.end()) {
    if (addition.items.empty()) return;
    field = record.fields.insert(field, {spec, addition.key, addition.location, {}, false, true});
  }
  field->items = merge_items(*spec, field->items, addition.items, addition.location.span, front);
}

void merge_defaults(Record& pool, FrontEnd& front) {
  // The default of `repositories` is all of them, which includes the added ones.
  std::erase_if(pool.fields,
                [](const BoundField& field) { return field.keeps_default && field.spec->name == "repositories"; });
  for (BoundField& field : pool.fields) {
    if (field.keeps_default && field.spec->name == "labels")
      field.items = merge_items(*field.spec, {&pool.name, 1}, field.items, field.location.span, front);
  }
}

}  // namespace fleetc
