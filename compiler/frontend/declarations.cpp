#include "compiler/frontend/declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "compiler/frontend/additions.h"
#include "grammar/parser.h"
#include "grammar/syntax_text.h"
#include "stdlib/library.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::optional<LibrarySection> get_library_section(Kind kind) {
  if (kind == Kind::Machine) return LibrarySection::Machines;
  if (kind == Kind::Accelerator) return LibrarySection::Accelerators;
  return std::nullopt;
}

bool is_template(const Record& record) { return record.kind->kind == Kind::Pool && record.get_flag("template", false); }

// The name of an imported pool is located outside the fleet file that the record belongs to.
bool is_from_read(const Record& record) { return record.name.location.span.file != record.file; }

// Whether `record` runs on other hardware than `parent`, whose instance type and price then do not apply to it. A
// machine that redeclares a library machine under the same name only corrects its figures.
bool changes_hardware(const Record& record, const Record& parent) {
  const auto is_changed = [&](std::string_view name) {
    const BoundField* field = record.find_field(name);
    const BoundField* original = parent.find_field(name);
    if (field == nullptr) return false;
    if (original != nullptr) return !are_fields_equal(*field, *original);
    return name == "gpus" && parent.find_field("cpus") != nullptr && record.get_text(name) != "0";
  };
  constexpr auto machine_fields = std::to_array<std::string_view>({"arch", "cpus", "memory", "accelerator", "gpus"});
  if (record.kind->kind != Kind::Machine) return record.kind->kind == Kind::Pool && is_changed("machine");
  return record.name.text != parent.name.text && std::ranges::any_of(machine_fields, is_changed);
}

// A field that is unknown in `parent` stays unknown, unless `record` states it or `like` does not pass it on.
void inherit_unknown_fields(const Record& parent, Record& record, FrontEnd& front) {
  const BoundField* unknown = parent.find_field("unknown");
  if (unknown == nullptr) return;
  std::vector<Item> items(unknown->items.begin(), unknown->items.end());
  std::erase_if(items, [&](const Item& item) {
    return !record.kind->find_field(item.text)->inherited || record.find_field(item.text) != nullptr;
  });
  apply_addition(record, {unknown->spec, unknown->key, unknown->location, items}, front);
}

}  // namespace

const Record* Declarations::add_record(Record record) {
  Namespace& names = get_namespace(record.kind->kind);
  const Item name = record.name;
  if (const auto first = names.by_name.find(name.text); first != names.by_name.end()) {
    if (record.kind->kind == Kind::Pool) front_.skipped_pool_fields.add_unknown_text();
    const SourceLocation& earlier = first->second->name.location;
    Diagnostic& diagnostic =
        front_.report_diagnostic(Code::Duplicate, name.location, name.text,
                                 fmt::format("{} {} is declared twice", record.kind->keyword, quote_code(name.text)));
    diagnostic.add_note("first declared here", earlier.span).set_help("rename or remove one");
    if (earlier.span == name.location.span) diagnostic.set_help("make the name differ in each iteration with `${...}`");
    if (is_from_read(record) != is_from_read(*first->second)) {
      diagnostic.set_help("a `read` gives this pool already: turn the declaration into an `amend`, or remove it");
    }
    return nullptr;
  }
  record.index = static_cast<std::uint32_t>(names.records.size());
  Record& stored = (is_template(record) ? templates_ : records_).emplace_back(std::move(record));
  if (!is_template(stored)) names.records.push_back(&stored);
  if (stored.kind->may_repeat) return &stored;
  names.by_name.emplace(name.text, &stored);
  front_.context.references.add_reference(name.location.span, name.location.span, stored.kind->kind, name.text);
  return &stored;
}

void Declarations::apply_inheritance() {
  for (const Kind kind : {Kind::Machine, Kind::Pool, Kind::Job}) {
    for (Record* record : get_records(kind)) apply_inheritance(*record, 0);
  }
  for (Record& record : templates_) apply_inheritance(record, 0);
}

std::size_t Declarations::apply_inheritance(Record& record, std::size_t depth) {
  const Item* like = record.find_item("like");
  if (like == nullptr) {
    apply_additions(record);
    return 0;
  }
  if (const auto [entry, is_new] = chain_lengths_.try_emplace(&record); !is_new) {
    if (entry->second) return *entry->second;
    front_
        .report_diagnostic(Code::Cycle, like->location, record.name.text,
                           fmt::format("{} {} is `like` itself, by way of {}", record.kind->keyword,
                                       quote_code(record.name.text), quote_code(like->text)))
        .set_help("remove one `like` from the cycle");
    return 0;
  }
  check_depth(depth + 1, like->location.span, "`like` fields");
  const Kind kind = record.kind->kind;
  // A machine that overrides a library machine may inherit from it.
  Record* parent = like->text == record.name.text ? load_from_library(kind, like->text) : nullptr;
  if (parent == nullptr) parent = find_with_templates(kind, *like);
  std::size_t chain = 1;
  if (parent != nullptr) {
    chain += apply_inheritance(*parent, depth + 1);
    check_depth(chain, like->location.span, "`like` fields");
    if (parent != &record) copy_fields(*parent, *like, record);
  }
  apply_additions(record);
  const bool in_cycle = parent != nullptr && chain_lengths_.contains(parent) && !chain_lengths_[parent];
  record.has_error |= parent == nullptr || parent->has_error || in_cycle;
  return *(chain_lengths_[&record] = chain);
}

void Declarations::apply_additions(Record& record) {
  for (const BoundField& addition : std::exchange(record.additions, {})) apply_addition(record, addition, front_);
}

void Declarations::copy_fields(const Record& parent, const Item& like, Record& record) {
  const Trace step = front_.context.diagnostics.add_trace_step(
      {TraceStep::Kind::Like, like.location.span, std::string(like.text), "", record.name.location.trace});
  const bool has_memory = record.find_field("memory") != nullptr;
  const bool has_other_hardware = changes_hardware(record, parent);
  if (record.kind->kind == Kind::Pool) inherit_unknown_fields(parent, record, front_);
  for (const BoundField& field : parent.fields) {
    if (!field.spec->inherited || record.find_field(field.spec->name) != nullptr) continue;
    if (has_memory && field.spec->name == "usable-memory") continue;
    if (has_other_hardware && (field.spec->name == "instance-type" || field.spec->name == "price")) continue;
    std::vector<Item> items;
    for (const Item& item : field.items) {
      front_.context.budget.consume_work(cost::value + item.text.size() / cost::bytes_per_unit, like.location.span);
      items.push_back({item.text, item.value, {item.location.span, step}});
    }
    record.fields.push_back({field.spec,
                             field.key,
                             {field.location.span, step},
                             front_.arena.copy_items<Item>(items),
                             true,
                             field.keeps_default});
  }
}

Record* Declarations::load_from_library(Kind kind, std::string_view name) {
  const std::optional<LibraryEntry> entry =
      get_library_section(kind) ? find_in_library(*get_library_section(kind), name) : std::nullopt;
  if (!entry) return nullptr;
  Context& context = front_.context;
  const auto [file, is_new] = library_files_.try_emplace(entry->file);
  if (is_new) file->second = context.sources.add_static_file(fmt::format("<stdlib>/{}", entry->file), entry->file_text);
  const auto begin = static_cast<std::size_t>(entry->line.data() - entry->file_text.data());
  const Span line = Span::from_offsets(file->second, begin, begin + entry->line.size());
  const SyntaxTree tree = parse_span(context.sources, line, context.diagnostics, context.budget);
  Record& record =
      library_records_.emplace_back(bind_declaration(*tree.get_root().get_child(0), {}, evaluator_, front_).value());
  record.from_library = true;
  get_namespace(kind).by_name.try_emplace(record.name.text, &record);
  return &record;
}

Record* Declarations::find_record(Kind kind, std::string_view name) {
  const auto found = get_namespace(kind).by_name.find(name);
  return found != get_namespace(kind).by_name.end() ? found->second : load_from_library(kind, name);
}

NameIndex& Declarations::get_index(Kind kind) {
  Namespace& names = get_namespace(kind);
  if (names.index) return *names.index;
  std::vector<std::string_view> all;
  all.reserve(names.records.size());
  for (const Record* record : names.records) all.push_back(record->name.text);
  if (const std::optional<LibrarySection> section = get_library_section(kind)) {
    const std::vector<std::string_view> library = list_library_names(*section);
    all.insert(all.end(), library.begin(), library.end());
  }
  return names.index.emplace(std::move(all));
}

void Declarations::report_unknown_name(std::string_view noun, const Item& name,
                                       const std::optional<std::string>& suggestion) {
  const bool is_pattern = has_wildcard(name.text);
  if (is_pattern ? front_.skipped.has_skipped() : front_.skipped.may_declare(name.text)) return;
  std::string help =
      is_pattern ? "correct or remove the pattern" : fmt::format("declare the {}, or correct its name", noun);
  if (noun == "machine") help += "; `fleetc machines PATTERN` searches the library";
  add_suggestion(front_
                     .report_diagnostic(Code::UnknownName, name.location, name.text,
                                        fmt::format("{} {} {}", is_pattern ? "no" : "there is no", noun,
                                                    (is_pattern ? "matches " : "") + quote_code(name.text)))
                     .set_help(suggestion ? "" : std::move(help)),
                 front_.context.sources, name.text, suggestion);
}

const Record* Declarations::resolve_name(Kind kind, const Item& name) {
  const Record* record = find_with_templates(kind, name);
  if (record == nullptr || !is_template(*record)) return record;
  front_
      .report_diagnostic(Code::BadValue, name.location, name.text,
                         fmt::format("pool {} is only a template, and has no runners", quote_code(name.text)))
      .add_note("it is declared here", record->name.location.span)
      .set_help("name the pools that are `like` it");
  return nullptr;
}

Record* Declarations::find_with_templates(Kind kind, const Item& name) {
  Record* record = find_record(kind, name.text);
  if (record == nullptr) {
    report_unknown_name(front_.context.formats->get_kind(kind).keyword, name,
                        get_index(kind).suggest_correction(name.text));
  } else {
    front_.context.references.add_reference(name.location.span, record->name.location.span, kind, name.text);
  }
  return record;
}

void Declarations::expect_match(Kind kind, const Item& pattern) {
  if (!has_wildcard(pattern.text)) {
    resolve_name(kind, pattern);
  } else if (get_index(kind).find_matches(pattern.text, front_.context.budget).empty()) {
    report_unknown_name(front_.context.formats->get_kind(kind).keyword, pattern, std::nullopt);
  }
}

std::vector<Located<const Record*>> Declarations::match_records(Kind kind, std::span<const Item> patterns) {
  std::vector<Located<const Record*>> records;
  std::unordered_set<const Record*> seen;
  const bool may_repeat = patterns.size() > 1 || get_library_section(kind);
  for (const Item& pattern : patterns) {
    const auto add_match = [&](const Record* record) {
      front_.context.budget.consume_work(cost::match, pattern.location.span);
      if (record != nullptr && (!may_repeat || seen.insert(record).second))
        records.push_back({record, pattern.location});
    };
    if (!has_wildcard(pattern.text)) {
      add_match(resolve_name(kind, pattern));
      continue;
    }
    run_at_span(pattern.location.span, [&] {
      expect_match(kind, pattern);
      for (const std::uint32_t position : get_index(kind).find_matches(pattern.text, front_.context.budget)) {
        add_match(position < get_records(kind).size() ? get_records(kind)[position]
                                                      : find_record(kind, get_index(kind)[position]));
        if (!records.empty()) {
          const Item& name = records.back().value->name;
          front_.context.references.add_reference(pattern.location.span, name.location.span, kind, name.text);
        }
      }
    });
  }
  return records;
}

}  // namespace fleetc
