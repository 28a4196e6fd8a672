#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/own_outputs.h"
#include "compiler/frontend/resolver.h"
#include "compiler/plugin/format.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {

void Resolver::resolve_outputs() {
  for (const Record& record : declarations_.get_all_records()) {
    const Format* format = record.kind->format;
    if (format == nullptr) continue;
    const Kind kind = record.kind->kind;
    const FormatDeclaration& declaration = *(kind == Kind::Emit    ? format->emit
                                             : kind == Kind::Audit ? format->audit
                                                                   : format->read);
    if (declaration.resolve != nullptr) declaration.resolve(record, *this);
  }
  for (const Record* record : declarations_.get_records(Kind::AuditWorkflows)) {
    const Item* path = record->find_item("path");
    const Item default_path{".github/workflows", {}, record->name.location};
    get_build_config().workflow_audits.push_back(
        {record->get_declared(), make_audit_path(*record, path != nullptr ? *path : default_path)});
  }
}

const Emit* Resolver::add_emit(const Record& record, std::shared_ptr<Emitter> emitter) {
  Emit emit{record.get_declared()};
  emit.pools = record.find_field("pools") != nullptr ? match_pools(record.get_items("pools"))
                                                     : list_all_pools(emit.location.span);
  const Item* path_item = record.find_item("path");
  if (path_item == nullptr) return nullptr;
  const UnresolvedPath target{std::string(path_item->text), front_.get_directory(record.file), path_item->location};
  const std::optional<Path> path =
      emitter->writes_directory() ? front_.context.project.resolve_path(target, front_.context) : claim_output(target);
  if (!path) return nullptr;
  emit.path = {*path, path_item->location};
  emit.emitter = std::move(emitter);
  return &get_build_config().emits.emplace_back(std::move(emit));
}

std::optional<Path> Resolver::claim_output(const UnresolvedPath& unresolved) {
  std::optional<Path> path = front_.context.project.resolve_path(unresolved, front_.context);
  if (!path) return std::nullopt;
  const auto report_error = [&](Code code, std::string_view problem) -> Diagnostic& {
    return front_
        .report_diagnostic(code, unresolved.location, unresolved.text,
                           fmt::format("output {} {}", quote_code(unresolved.text), problem))
        .set_help("choose another path");
  };
  if (sources_.empty()) {
    for (const FileId id : front_.context.sources.get_ids()) {
      const SourceFile& file = front_.context.sources[id];
      if (!is_own_output(file, front_.context.project)) sources_.insert(file.get_path());
    }
  }
  // In path order a directory's contents directly follow it, so only adjacent entries can conflict.
  const auto next = outputs_.lower_bound(*path);
  if (fold_case(path->native()).ends_with(".fleet") || fold_case(unresolved.text).ends_with(".fleet")) {
    report_error(Code::PathOutside, "could replace a fleet file");
  } else if (sources_.contains(path->native())) {
    report_error(Code::PathOutside, "would replace a file that the fleet reads");
  } else if (unresolved.text.ends_with('/') || is_within_directory(front_.context.project.get_entry(), *path)) {
    report_error(Code::BadValue, "is a directory, not a file");
  } else if (next != outputs_.end() && is_within_directory(next->first, *path)) {
    report_error(Code::Duplicate, "would replace another output").add_note("the other is here", next->second);
  } else if (next != outputs_.begin() && is_within_directory(*path, std::prev(next)->first)) {
    report_error(Code::Duplicate, "is inside another output").add_note("the other is here", std::prev(next)->second);
  } else {
    outputs_.emplace(*path, unresolved.location.span);
    return path;
  }
  return std::nullopt;
}

std::vector<LabelId> Resolver::match_labels(std::span<const Item> patterns, bool must_match) {
  std::vector<LabelId> labels;
  for (const Item& pattern : patterns) {
    if (!label_index_) label_index_.emplace(collect_names(fleet_.labels));
    const std::vector<std::uint32_t>& matches = label_index_->find_matches(pattern.text, budget_);
    for (const std::uint32_t label : matches) labels.push_back({label});
    if (matches.empty() && must_match && !front_.skipped_pool_fields.has_skipped()) {
      declarations_.report_unknown_name("label", pattern, label_index_->suggest_correction(pattern.text));
    }
  }
  sort_unique(labels);
  return labels;
}

UnresolvedPath Resolver::make_audit_path(const Record& record, const Item& path) {
  UnresolvedPath unresolved{std::string(path.text), front_.get_directory(record.file), path.location};
  front_.context.project.resolve_path(unresolved, front_.context);
  return unresolved;
}

}  // namespace fleetc
