#include "compiler/output/yaml/output_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <unordered_set>

#include "compiler/output/merge_conflict.h"
#include "compiler/output/yaml/editor.h"
#include "compiler/output/yaml/splices.h"
#include "grammar/parser.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

// A text and its document. It has its own context, because its errors are not the user's.
struct ParsedYaml {
  ParsedYaml(std::string bytes, OwnedPath owned_path)
      : file(context.sources.add_file("", std::move(bytes))),
        document(read_yaml(get_source(), file,
                           {.last_key_wins = !owned_path.empty(),
                            .later_documents = owned_path.empty() ? LaterDocuments::Reject : LaterDocuments::Ignore},
                           context.diagnostics, context.budget)) {}

  const SourceFile& get_source() const { return context.sources[file]; }

  Context context;
  FileId file;
  std::optional<YamlDocument> document;
};

// Returns the comment texts that are kept although the output's data lacks them: the fleet's comments, and the
// descriptions of its machines. `init` converts the comments of a file to these.
std::unordered_set<std::string_view> collect_retained_comments(const Fleet& fleet, CompileContext& context) {
  std::unordered_set<std::string_view> texts;
  for (const FileId file : context.fleet_files) {
    Diagnostics ignored;
    for (const Span comment : parse_file(context.sources, file, ignored, context.budget).comments) {
      texts.insert(trim_whitespace(context.sources.get_text(comment).substr(1)));
    }
  }
  for (const Machine& machine : fleet.machines) texts.insert(machine.description);
  return texts;
}

std::string edit_owned_part(const YamlOutput& output, const YamlDocument& document, std::string_view text,
                            CompileContext& context) {
  const Span owned_span = find_owned_span(document, text, output.owned_path);
  const std::optional<YamlComment> header = find_header(document.scan_comments());
  std::optional<std::unordered_set<std::string_view>> retained;
  return edit_yaml(document, text, output.data, output.default_style, [&](const YamlComment& comment) {
    if (!owned_span.contains(comment.span) || (header && header->span == comment.span)) return true;
    if (!retained) retained = collect_retained_comments(output.fleet, context);
    return is_separator_comment(comment.text) || retained->contains(comment.text);
  });
}

// Returns `text` with the comment `header`, which replaces an existing header or else opens the value at `path`.
std::string set_header(const YamlDocument& document, std::string_view text, OwnedPath path, std::string_view header) {
  YamlSplices splices(text, {}, {});
  const std::string comment = "# " + std::string(header);
  if (const std::optional<YamlComment> existing = find_header(document.scan_comments())) {
    if (existing->text != header) splices.replace_range(existing->span.begin, existing->span.end, comment);
  } else {
    const auto [entry, is_complete] = follow_path(document.get_root(), text, path);
    std::size_t offset = entry != nullptr ? find_line_start(text, entry->key.get_use_span().begin) : 0;
    std::size_t indent = entry != nullptr ? get_line_indent(text, offset) : 0;
    if (is_complete && entry->value.get_style() == YamlNode::Style::Block) {
      offset = find_next_line(text, entry->key.get_use_span().end);
      indent = get_column(text, entry->value.get_span().begin);
    }
    splices.insert_lines(offset, std::string(indent, ' ').append(comment).append(splices.get_line_end()));
  }
  return splices.apply_splices(0, text.size(), 0, splices.get_splice_count());
}

// Returns nothing if the edited text does not parse to the expected data beside the user's unchanged data.
std::optional<std::string> update_yaml(const YamlOutput& output, const SourceFile& source, const YamlDocument& original,
                                       CompileContext& context) {
  std::optional<ParsedYaml> edited;
  const auto get_text = [&] { return edited ? edited->get_source().get_text() : source.get_text(); };
  const auto get_document = [&]() -> const YamlDocument& { return edited ? *edited->document : original; };
  const auto set_text = [&](std::string text) {
    return text == get_text() || edited.emplace(std::move(text), output.owned_path).document.has_value();
  };
  if (!set_text(edit_owned_part(output, original, source.get_text(), context)) ||
      !set_text(set_header(get_document(), get_text(), output.owned_path, output.header)) ||
      !matches_data(get_document().get_root(), output.data) ||
      !has_same_user_data(original.get_root(), get_document().get_root(), output.data)) {
    return std::nullopt;
  }
  return std::string(source.get_bytes().substr(0, source.get_bytes().size() - source.get_text().size()))
      .append(get_text());
}

// Charges `budget` before the text is allocated, so an output that is too large is refused quickly.
void charge_output_size(const YamlData& data, Budget& budget) {
  constexpr std::size_t markup_length = std::string_view("    - \n").size();
  budget.consume_work(cost::value);
  budget.consume_bytes((markup_length + data.names.get_name_length() + data.comment.size()) * data.names.count);
  for (const YamlData& child : data.children) charge_output_size(child, budget);
}

std::vector<std::string_view> collect_user_comments(const ParsedYaml& parsed, OwnedPath owned_path) {
  const Span owned_span = find_owned_span(*parsed.document, parsed.get_source().get_text(), owned_path);
  std::vector<std::string_view> texts;
  for (const YamlComment& comment : parsed.document->scan_comments()) {
    if (!owned_span.contains(comment.span)) texts.push_back(comment.text);
  }
  return texts;
}

}  // namespace

std::string render_whole_yaml(const YamlOutput& output, const Emit& emit, CompileContext& context) {
  charge_output_size(output.data, context.budget);
  std::string new_text = format_document(output.data, output.default_style);
  new_text.insert(0, fmt::format("# {}\n", output.header));
  std::string old_bytes;
  try {
    const FileSystem& files = context.project.get_files();
    const FileKind kind = files.get_kind(emit.path.value);
    if (kind == FileKind::Missing || kind == FileKind::Other) return new_text;
    old_bytes = files.read_file(emit.path.value, limits::file_bytes);
  } catch (const FileError&) {
    return new_text;  // The comparison with the existing file reports the error.
  }
  if (old_bytes == new_text) return new_text;
  if (has_merge_conflict(old_bytes)) old_bytes = split_merge_conflict(old_bytes).front();
  const ParsedYaml existing(std::move(old_bytes), output.owned_path);
  if (!existing.document) return new_text;
  return update_yaml(output, existing.get_source(), *existing.document, context).value_or(std::move(new_text));
}

std::optional<FileId> load_partial_yaml(const YamlOutput& output, const Emit& emit, CompileContext& context) {
  const Path& path = emit.path.value;
  if (context.project.get_files().get_kind(path) == FileKind::Missing)
    return context.sources.add_file(path.string(), "");
  const std::optional<FileId> file = context.project.load_file(path, emit.path.location, context);
  if (!file || !has_merge_conflict(context.sources[*file].get_bytes())) return file;
  const std::array<std::string, 2> sides = split_merge_conflict(context.sources[*file].get_bytes());
  const ParsedYaml ours(sides[0], output.owned_path);
  const ParsedYaml theirs(sides[1], output.owned_path);
  const bool is_resolvable =
      ours.document && theirs.document && find_header(ours.document->scan_comments()) &&
      has_same_user_data(ours.document->get_root(), theirs.document->get_root(), output.data) &&
      collect_user_comments(ours, output.owned_path) == collect_user_comments(theirs, output.owned_path);
  return is_resolvable ? context.sources.add_file(path.string(), sides[0]) : *file;
}

std::string render_partial_yaml(const YamlOutput& output, FileId file, const YamlDocument& document, const Emit& emit,
                                CompileContext& context) {
  charge_output_size(output.data, context.budget);
  if (auto bytes = update_yaml(output, context.sources[file], document, context)) return std::move(*bytes);
  Span location = Span::from_offsets(file, 0, 0);
  const YamlNode* mapping = &document.get_root();
  for (const std::string_view key : output.owned_path) {
    const YamlEntry* entry = mapping->find_entry(key);
    if (entry == nullptr) break;
    location = entry->key.get_use_span();
    mapping = &entry->value;
  }
  context.diagnostics
      .add_diagnostic(Code::OutputHandwritten, location, context.project.format_path(emit.path.value),
                      "the generated values cannot be rewritten without changing other settings")
      .add_note("the fleet writes them here", emit.path.location.span)
      .set_help(fmt::format("write `{}` and the other generated values in full, where no alias refers to them",
                            fmt::join(output.owned_path, ".")));
  return {};
}

}  // namespace fleetc
