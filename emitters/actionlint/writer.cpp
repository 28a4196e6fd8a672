#include "emitters/actionlint/writer.h"

#include "compiler/output/yaml/content_reader.h"
#include "compiler/output/yaml/output_file.h"
#include "importers/actionlint/reader.h"

namespace fleetc {
namespace {

YamlData make_config_data(const LabelList& labels) {
  YamlData list = make_yaml_data(YamlData::Kind::List, actionlint_labels);
  list.is_lenient = true;
  for (const auto& [pattern, comment] : labels.entries)
    list.children.push_back(make_yaml_items({pattern, ""}, comment));
  YamlData root = make_partial_mapping("");
  root.children.emplace_back(make_partial_mapping(actionlint_section)).children.push_back(std::move(list));
  return root;
}

}  // namespace

std::string render_actionlint(const LabelList& labels, const Emit& emit, const Fleet& fleet, std::string_view header,
                              CompileContext& context) {
  const YamlOutput output{fleet, make_config_data(labels), actionlint_labels_path, header};
  const std::optional<FileId> file = load_partial_yaml(output, emit, context);
  const std::optional<ActionlintConfig> config = file ? read_actionlint_config(*file, context) : std::nullopt;
  if (!config) return {};
  // An existing config that has only other settings gets no section until there is a label.
  const bool exists = context.project.get_files().get_kind(emit.path.value) != FileKind::Missing;
  if (exists && labels.entries.empty() && config->patterns.empty() && !config->header)
    return std::string(context.sources[*file].get_bytes());
  return render_partial_yaml(output, *file, config->document, emit, context);
}

std::optional<OutputContent> read_actionlint_content(FileId file, bool includes_settings, Context& context) {
  const std::optional<ActionlintConfig> config = read_actionlint_config(file, context);
  if (!config) return std::nullopt;
  YamlContentReader reader(context.sources[file], config->document);
  if (config->labels != nullptr) reader.add_items(config->labels->value, "the labels", true);
  if (includes_settings) reader.add_user_entries(config->document.get_root(), make_config_data({}));
  OutputContent content = std::move(reader).finish_content(actionlint_labels_path, includes_settings);
  // actionlint ignores the documents after the first, but replacing the whole file would delete them.
  const SourceFile& source = context.sources[file];
  if (Context strict; includes_settings && !read_yaml(source, file, {}, strict.diagnostics, strict.budget)) {
    const std::uint32_t offset = strict.diagnostics.begin()->span.begin;
    content.items.push_back({.scope = "",
                             .name = "later documents",
                             .value = std::string(source.get_text().substr(offset)),
                             .line = source.position(offset).line,
                             .is_sensitive = true});
  }
  return content;
}

}  // namespace fleetc
