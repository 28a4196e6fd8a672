#include "compiler/frontend/read_pools.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/frontend/loader.h"
#include "compiler/frontend/own_outputs.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/input_files.h"
#include "compiler/plugin/pool_fields.h"
#include "compiler/plugin/pool_grouping.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct ReadPool {
  const Record* read = nullptr;  // The `read` that imported this pool.
  ImportedPool imported;
};

class PoolReader {
 public:
  PoolReader(FrontEnd& front, Fleet& fleet)
      : front_(front), context_(front.context), fleet_(fleet), files_(front.context.project, front.context) {}

  std::vector<ReadPool> read_all_pools(std::span<const Record> records) && {
    for (const Record& record : records) {
      if (record.kind->kind != Kind::Read) continue;
      const std::size_t errors = context_.diagnostics.count_fatal_errors();
      if (!record.has_error) run_at_span(record.name.location.span, [&] { read_pools(record); });
      // The pools that failed to load must not cause further errors.
      if (record.has_error || context_.diagnostics.count_fatal_errors() > errors) front_.skipped.add_unknown_text();
    }
    return std::move(pools_);
  }

 private:
  void read_pools(const Record& record) {
    const Reader& reader = *record.kind->format->reader;
    std::optional<std::vector<FileId>> files = load_files(record, reader);
    if (!files) return;
    ReadRequest request{std::move(*files), record.name.location};
    for (const BoundField& field : record.fields) {
      const std::string_view name = field.spec->name;
      if (name != "paths" && name != "description") request.settings.emplace(name, *record.get_optional_text(name));
    }
    ImportedFleet imported;
    const std::size_t errors = context_.diagnostics.count_fatal_errors();
    files_.run_reader(reader, std::move(request), imported);
    const bool is_empty = imported.pools.empty() && imported.providers.empty();
    if (is_empty && context_.diagnostics.count_fatal_errors() == errors) {
      front_
          .report_diagnostic(Code::BadValue, record.name.location, record.name.text,
                             "none of these files defines runners")
          .set_help(fmt::format("`read {}` takes {}", record.name.text, reader.get_display_name()));
    }
    std::ranges::move(imported.providers, std::back_inserter(fleet_.providers));
    for (ImportedPool& pool : imported.pools) add_pool(record, std::move(pool));
  }

  std::vector<UnresolvedPath> find_default_paths(const Record& record, const Reader& reader) const {
    for (const Path& directory : {front_.get_directory(record.file), front_.context.project.get_root()}) {
      for (const std::string_view path : reader.get_default_paths()) {
        if (front_.context.project.get_files().get_kind(directory / path) == FileKind::Missing) continue;
        return {{std::string(path), directory, record.name.location}};
      }
    }
    return {};
  }

  std::optional<std::vector<FileId>> load_files(const Record& record, const Reader& reader) {
    std::vector<UnresolvedPath> patterns;
    for (const Item& path : record.get_items("paths")) {
      patterns.push_back({std::string(path.text), front_.get_directory(record.file), path.location});
    }
    if (patterns.empty() && reader.get_default_paths().empty()) {
      front_
          .report_diagnostic(Code::MissingField, record.name.location, "paths",
                             fmt::format("this `read {}` needs `paths`", record.name.text))
          .set_help("name the files, as in `paths = deploy/runners/*.yaml`");
      return std::nullopt;
    }
    if (patterns.empty()) patterns = find_default_paths(record, reader);

    std::vector<FileId> files;
    std::set<FileId> seen;
    for (const UnresolvedPath& pattern : patterns) {
      const std::optional<std::vector<Path>> paths = find_required_files(pattern, front_);
      if (!paths) return std::nullopt;
      for (const Path& path : *paths) {
        const std::optional<FileId> file = files_.load_file(path, pattern.location);
        if (!file) return std::nullopt;
        front_.context.references.add_reference(pattern.location.span, {*file, 0, 0}, std::nullopt, path.native());
        if (seen.insert(*file).second) files.push_back(*file);
      }
    }
    return files;
  }

  // Where the patterns of two `read`s overlap, counting a pool twice would double its runners. Each `cluster` has
  // runners of its own.
  void add_pool(const Record& read, ImportedPool pool) {
    context_.budget.consume_work(cost::declaration, pool.name.location.span);
    const std::string cluster = read.kind->find_field("cluster") != nullptr ? read.get_text("cluster") : "";
    const auto [first, is_new] =
        reads_.try_emplace({pool.name.location.span, pool.name.value, get_optional_value(pool.group),
                            get_optional_value(pool.serves), cluster},
                           &read);
    if (first->second == &read) return pools_.push_back({&read, std::move(pool)});
    front_
        .report_diagnostic(Code::Duplicate, read.name.location, pool.name.value,
                           fmt::format("pool {} is read twice, and counts once", quote_code(pool.name.value)))
        .add_note("it is first read here", first->second->name.location.span)
        .set_help("narrow the `paths` of one `read`")
        .severity = Severity::Warning;
  }

  using Identity = std::tuple<Span, std::string, std::optional<std::string>, std::optional<std::string>, std::string>;

  FrontEnd& front_;
  Context& context_;
  Fleet& fleet_;
  InputFiles files_;
  std::vector<ReadPool> pools_;
  std::map<Identity, const Record*> reads_;
};

// The values are validated like those of a declared pool.
Record make_pool_record(const ReadPool& pool, FrontEnd& front) {
  const Located<std::string>& name = pool.imported.name;
  Record record{find_kind("pool", "", front.context.formats->get_schema()),
                {front.arena.copy_text(name.value), {}, name.location},
                pool.read->file};
  record.is_imported = true;
  for (const PoolField& field : get_pool_fields(pool.imported)) {
    const FieldSpec& spec = *record.kind->find_field(field.name);
    const std::size_t step = field.form == PoolField::Form::Pairs ? 2 : 1;
    std::vector<Item> items;
    for (std::size_t i = 0; i < field.items.size(); i += step) {
      const auto& [text, location] = field.items[i + step - 1];
      const std::optional<TypedValue> value =
          read_scalar({Value::Kind::Text, false, location.span, text}, spec, location, front);
      if (value) items.push_back({front.arena.copy_text(field.items[i].value), *value, location});
      record.has_error |= !value;
    }
    const SourceLocation& location = items.empty() ? name.location : items.front().location;
    record.fields.push_back({&spec, location.span, location, front.arena.copy_items<Item>(items)});
    record.fields.back().is_imported =
        !items.empty() || !std::ranges::contains(pool.imported.unknown, field.name, &UnknownField::field);
  }
  return record;
}

// A `read` may reach a file that this fleet generates or once generated, which must not supply runners.
void drop_own_outputs(std::vector<ReadPool>& pools, std::span<const Record> deferred, const Declarations& declarations,
                      FrontEnd& front) {
  const auto get_source = [&](const ReadPool& pool) -> const SourceFile& {
    return front.context.sources[pool.imported.name.location.span.file];
  };
  const auto outputs = std::ranges::stable_partition(
      pools, [&](const ReadPool& pool) { return !is_own_output(get_source(pool), front.context.project); });
  std::set<std::string_view> declared_later;
  for (const Record& record : deferred) {
    if (record.kind->kind == Kind::Pool) declared_later.insert(record.name.text);
  }
  for (const ReadPool& pool : std::span(pools.begin(), outputs.begin()))
    declared_later.insert(pool.imported.name.value);
  for (const ReadPool& pool : outputs) {
    const Path path = get_source(pool).get_path();
    const auto& [name, location] = pool.imported.name;
    if (declared_later.contains(name) || declarations.is_declared(Kind::Pool, name)) continue;
    front
        .report_diagnostic(Code::OutputLeftover, location, front.context.project.format_path(path),
                           fmt::format("scale set {} is not read, because the fleet generated this file for a pool "
                                       "that it no longer has",
                                       quote_code(name)))
        .set_help("uninstall the Helm release and delete the file, or remove its header comment to keep it by hand");
  }
  pools.erase(outputs.begin(), outputs.end());
}

}  // namespace

ImportedPoolMap declare_with_read_pools(std::span<Record> records, Declarations& declarations, FrontEnd& front,
                                        Fleet& fleet) {
  std::vector<ReadPool> pools = PoolReader(front, fleet).read_all_pools(records);
  if (!pools.empty()) drop_own_outputs(pools, records, declarations, front);
  std::vector<ImportedPool*> unnamed;
  unnamed.reserve(pools.size());
  for (ReadPool& pool : pools) unnamed.push_back(&pool.imported);
  const std::set<const ImportedPool*> duplicates = assign_pool_names(unnamed, front.context.diagnostics);
  std::erase_if(pools, [&](const ReadPool& each) { return duplicates.contains(&each.imported); });

  ImportedPoolMap imported_pools;
  auto pool = pools.begin();
  for (Record& record : records) {
    const Record* const original_address = &record;
    declarations.add_record(std::move(record));
    for (; pool != pools.end() && pool->read == original_address; ++pool) {
      const Record* added = declarations.add_record(make_pool_record(*pool, front));
      if (added != nullptr) imported_pools.emplace(added->index, std::move(pool->imported));
    }
  }
  return imported_pools;
}

void report_unknown_fields(const ImportedPoolMap& imported_pools, FrontEnd& front) {
  for (const auto& [pool_index, imported] : imported_pools) {
    const std::string_view name = imported.name.value;
    for (const auto& [field, location, reason] : imported.unknown) {
      front
          .report_diagnostic(
              Code::NotChecked, location, name,
              fmt::format("the `{}` of pool {} is not known, because {}", field, quote_code(name), reason))
          .set_help(fmt::format("state it with `amend {} {{ {} = ... }}`", write_text(name), field));
    }
  }
}

}  // namespace fleetc
