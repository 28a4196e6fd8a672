// Imports an actionlint config. Each of its labels becomes an external, unless a pool has that label.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/plugin/repository_scan.h"
#include "compiler/routing/external_labels.h"
#include "grammar/syntax_text.h"
#include "importers/actionlint/reader.h"
#include "importers/formats.h"
#include "support/text.h"

namespace fleetc {
namespace {

void declare_config_emit(const ImportedFleet& imported, std::string_view path, FleetText& text, Context& /*context*/) {
  std::vector<FieldSource> fields = {{"path", {write_text(path)}}};
  std::vector<std::string> comments;
  if (!imported.own_patterns.empty()) {
    fields.push_back({"also", {}, true});
    comments.emplace_back(
        "# Only actionlint accepts the labels in `also`. Make one an `external` if runners outside the fleet serve "
        "it.");
  }
  for (const auto& [pattern, attached] : imported.own_patterns) {
    fields.back().items.push_back(write_text(pattern.value));
    comments.insert(comments.end(), attached.leading.begin(), attached.leading.end());
    for (const std::string_view comment : attached.trailing) comments.push_back(fmt::format("# {}", comment));
  }
  text.add_declaration("emit actionlint", fields, std::vector<std::string_view>(comments.begin(), comments.end()));
}

void add_config(const ActionlintConfig& config, ImportedFleet& imported, Context& context) {
  const std::size_t first = imported.externals.size();
  for (const YamlNode* item : config.patterns) {
    const std::string_view pattern = item->get_text();
    check_imported_name(pattern, item->get_use_span(), context);
    if (!is_valid_glob(pattern)) {
      context.diagnostics
          .add_diagnostic(Code::BadValue, item->get_use_span(), pattern,
                          fmt::format("{} is not a pattern that actionlint can read", quote_code(pattern)))
          .set_help(R"(close each `[`, or write `\[` for the character itself)");
    }
    imported.externals.push_back({{std::string(pattern), item->get_use_span()}});
  }
  std::vector<CommentOwner> owners;
  for (ImportedExternal& external : std::span(imported.externals).subspan(first)) {
    owners.push_back({external.pattern.location.span.begin, &external.comments});
  }
  const std::string_view source = context.sources[config.file].get_text();
  if (owners.empty()) owners.push_back({static_cast<std::uint32_t>(source.size()), &imported.leading_comments});
  attach_comments(config.comments, std::move(owners), source);
  imported.write_backs.push_back({config.file, declare_config_emit});
}

class ActionlintReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "an actionlint config"; }
  bool may_contain_credentials() const override { return false; }

  bool recognizes_file(const CandidateFile& sample) const override {
    if (sample.path.filename().string().starts_with("actionlint")) return true;
    if (sample.documents.empty()) return sample.text.contains("self-hosted-runner:");
    const YamlNode& root = sample.documents.front();
    // In a flat runner map this key could be a label, but its value is then a list.
    const YamlNode* section = root.find(actionlint_section);
    const auto has_ignore_key = [](const YamlEntry& path) { return path.value.find("ignore") != nullptr; };
    return (section != nullptr && !section->is_list()) || root.find("config-variables") != nullptr ||
           std::ranges::any_of(root.find_entries("paths"), has_ignore_key);
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    for (const FileId file : request.files) {
      if (const auto config = read_actionlint_config(file, context)) add_config(*config, imported, context);
    }
  }

  void propose_declarations(RepositoryScan& survey) const override {
    const std::vector<std::string> configs = survey.find_files(".github", {"actionlint.yaml", "actionlint.yml"});
    if (configs.empty()) {
      survey.default_emits.emplace_back([path = survey.format_path(".github/actionlint.yaml")](
                                            const ImportedFleet& imported, FleetText& text, Context& context) {
        declare_config_emit(imported, path, text, context);
      });
      return;
    }
    survey.files.push_back({configs.front(), this});
    if (configs.size() == 1) return;
    survey.files.push_back(
        {configs.back(), this,
         fmt::format("actionlint ignores this file for {}, and so does the fleet", quote_code(configs.front())),
         "delete it; until then `fleetc build` refuses to write the other"});
  }
};

}  // namespace

Format make_actionlint_format() {
  static const ActionlintReader reader;
  return {.name = "actionlint", .reader = &reader};
}

}  // namespace fleetc
