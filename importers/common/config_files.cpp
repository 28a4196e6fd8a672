#include "importers/common/config_files.h"

#include <algorithm>

#include "compiler/plugin/redaction.h"
#include "support/parallel.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

constexpr std::string_view render_help = "this file is a template; read the file that is made from it";

// The result of parsing one file on a worker thread.
struct ParsedConfig {
  ConfigFile file;
  Diagnostics errors;
};

// Most template syntax is invalid YAML, for which the parser's own help text would be misleading.
void add_template_help(std::string_view text, FileId file, Diagnostics& errors) {
  for (Diagnostic& error : errors) {
    if (error.code != Code::Syntax) continue;
    const std::size_t start = find_line_start(text, error.span.begin);
    const std::string_view line = text.substr(start, find_line_end(text, start) - start);
    if (line.contains("{{") || line.contains("{%") || line.contains("%{") || line.contains("${"))
      error.help = render_help;
  }
  // ytt puts its expressions in comments, which would otherwise be parsed as unset keys.
  if (const std::size_t marker = text.find(": #@ "); marker != std::string_view::npos) {
    errors
        .add_diagnostic(Code::Syntax, Span::from_offsets(file, marker + 2, marker + 4), "",
                        "ytt has yet to fill in this value")
        .set_help(std::string(render_help));
  }
}

// `value` was converted from `node`, so their children correspond.
void replace_with_unknown(const std::set<std::uint32_t>& offsets, const YamlNode& node, ConfigValue& value) {
  if (node.is_scalar() && offsets.contains(node.get_use_span().begin)) {
    value.kind = ConfigValue::Kind::Unknown;
    value.text = {};
    value.reason = "it is an alias of a value that may be a credential";
  }
  auto child = value.children.begin();
  for (const YamlNode& item : node.get_items()) replace_with_unknown(offsets, item, *child++);
  for (const YamlEntry& entry : node.get_entries()) replace_with_unknown(offsets, entry.value, *child++);
}

// An alias of a credential becomes unknown, so that no message or pool can repeat its text.
ConfigValue convert_document(const YamlNode& root, Budget& budget, const ConfigValue::Relocation& relocate = {}) {
  ConfigValue value = ConfigValue::convert_yaml(root, budget, relocate);
  replace_with_unknown(find_aliased_credentials(root), root, value);
  return value;
}

ParsedConfig parse_config(const SourceFile& source, FileId id, const YamlOptions& options, Budget& budget) {
  ParsedConfig parsed{{id, source.get_path()}};
  parsed.file.yaml = read_yaml(source, id, options, parsed.errors, budget);
  add_template_help(source.get_text(), id, parsed.errors);
  if (parsed.errors.has_errors()) {
    parsed.file.yaml.reset();
    return parsed;
  }
  for (const YamlNode& root : parsed.file.yaml->get_roots()) {
    if (!root.is_null()) parsed.file.documents.push_back(convert_document(root, budget));
  }
  return parsed;
}

bool is_relevant_file(const SourceFile& source, std::span<const std::string_view> keywords) {
  const Path extension = Path(source.get_path()).extension();
  if (extension == ".md" || extension == ".txt" || extension == ".sh" || extension == ".tf") return false;
  return std::ranges::any_of(keywords, [&](std::string_view word) { return source.get_text().contains(word); });
}

// Maps offsets in the value of `string` to source offsets. Only a `|` block preserves its lines, so every span in any
// other scalar maps to the span of the entire scalar.
ConfigValue::Relocation make_relocation(const ConfigValue& string, const Sources& sources) {
  const Span string_span = string.span;
  const std::string_view source_text = sources.get_text(string_span);
  if (!source_text.starts_with('|')) return [string_span](Span) { return string_span; };
  std::map<std::size_t, std::size_t> line_ends;  // From offset in the value to offset in the file.
  std::string_view lines = source_text;
  take_line(lines);
  for (std::string_view rest = string.text; !rest.empty() && !lines.empty();) {
    const std::string_view inner = take_line(rest);
    const std::string_view outer = take_line(lines);
    line_ends.emplace(static_cast<std::size_t>(inner.data() - string.text.data()) + inner.size(),
                      string_span.begin + static_cast<std::size_t>(outer.data() - source_text.data()) + outer.size());
  }
  return [string_span, ends = std::move(line_ends)](Span part) {
    const auto map_offset = [&](std::size_t offset) -> std::size_t {
      const auto line = ends.lower_bound(offset);
      if (line == ends.end()) return string_span.end;
      return line->second - std::min(line->first - offset, line->second - string_span.begin);
    };
    return Span::from_offsets(string_span.file, map_offset(part.begin),
                              std::max(map_offset(part.begin), map_offset(part.end)));
  };
}

}  // namespace

const ConfigValue& ConfigFile::get_root() const {
  return documents.empty() ? ConfigValue::get_absent() : documents.front();
}

ConfigFiles::ConfigFiles(const ReadRequest& request, Rules rules, Context& context)
    : request_(request),
      options_{.merge_keys = rules.merge_keys,
               .last_key_wins = rules.last_key_wins,
               .later_documents = LaterDocuments::Read},
      context_(context) {
  std::vector<ParsedConfig> parsed(request.files.size());
  for_each_in_parallel(parsed.size(), context, [&](std::size_t index, Diagnostics&, Budget& budget) {
    const FileId id = request.files[index];
    parsed[index] = parse_config(context.sources[id], id, options_, budget);
  });
  input_files_.reserve(parsed.size());
  for (auto& [file, errors] : parsed) {
    if (!errors.empty() && is_relevant_file(context.sources[file.id], rules.keywords)) {
      context.diagnostics.merge_from(std::move(errors));
    } else if (!errors.empty()) {
      suppressed_errors_.emplace(file.id, std::move(errors));
    }
    const ConfigFile& input_file = input_files_.emplace_back(std::move(file));
    by_path_.emplace(input_file.path.native(), &input_file);
  }
}

const ConfigFile* ConfigFiles::load_file(const Path& path, Span reference_span) {
  const Project& project = *request_.project;
  const Path normalized_path = path.lexically_normal();
  const auto [entry, is_new] = by_path_.try_emplace(normalized_path.native(), nullptr);
  if (is_new && !project.find_path_violation(normalized_path) &&
      project.get_files().get_kind(normalized_path) != FileKind::Missing) {
    const auto id = request_.load_file(
        {normalized_path.lexically_relative(project.get_root()), project.get_root(), reference_span});
    if (!id) return nullptr;
    // A symbolic link may resolve to a file that is already loaded under its real path.
    const ConfigFile*& real = by_path_[context_.sources[*id].get_path()];
    if (real == nullptr) {
      ParsedConfig parsed = parse_config(context_.sources[*id], *id, options_, context_.budget);
      context_.diagnostics.merge_from(std::move(parsed.errors));
      real = &referenced_files_.emplace_back(std::move(parsed.file));
    }
    entry->second = real;
  }
  if (entry->second == nullptr) return nullptr;
  if (auto errors = suppressed_errors_.extract(entry->second->id))
    context_.diagnostics.merge_from(std::move(errors.mapped()));
  return entry->second;
}

ConfigValue ConfigFiles::parse_embedded_yaml(const ConfigValue& text) {
  if (!text.has_text()) return text;
  const ConfigValue::Relocation relocate = make_relocation(text, context_.sources);
  const SourceFile& source = embedded_texts_[embedded_texts_.add_static_file("", text.text)];
  ParsedConfig parsed;
  std::optional<YamlDocument> yaml = read_yaml(source, text.span.file, options_, parsed.errors, context_.budget);
  add_template_help(source.get_text(), text.span.file, parsed.errors);
  const bool failed = parsed.errors.has_errors();
  for (Diagnostic& error : parsed.errors) {
    error.span = relocate(error.span);
    for (Note& note : error.notes) note.span = relocate(note.span);
  }
  context_.diagnostics.merge_from(std::move(parsed.errors));
  if (failed) return ConfigValue::make_unknown(text.span, "this text is not valid YAML");
  const YamlNode& root = embedded_.emplace_back(std::move(*yaml)).get_root();
  ConfigValue value = convert_document(root, context_.budget, relocate);
  value.key = text.key;
  return value;
}

void ConfigFiles::report_suppressed_errors() {
  for (auto& [file, errors] : suppressed_errors_) context_.diagnostics.merge_from(std::move(errors));
  suppressed_errors_.clear();
}

}  // namespace fleetc
