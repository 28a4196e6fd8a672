// The reader returns a tree or an error. Spans are nested and inside the file, and a plain scalar's span is its text.
#include <cstdint>
#include <cstdlib>

#include "fleetc/context.h"
#include "support/yaml.h"

namespace fleetc {
namespace {

void check_yaml_node(const YamlNode& node, Span parent, const YamlDocument& document, const Sources& sources) {
  if (node.get_use_span().begin > node.get_use_span().end || !parent.contains(node.get_use_span())) std::abort();
  if (node.is_alias()) return;
  const std::string_view source_text = sources.get_text(node.get_span());
  if (node.is_scalar()) {
    if (!node.get_span().contains(document.locate_substring(node, node.get_text().size() / 2, node.get_text().size())))
      std::abort();
    if (node.is_bare() && source_text.find('\n') == std::string_view::npos && source_text != node.get_text())
      std::abort();
  }
  for (const YamlNode& item : node.get_items()) check_yaml_node(item, node.get_span(), document, sources);
  for (const YamlEntry& entry : node.get_entries()) {
    check_yaml_node(entry.key, node.get_span(), document, sources);
    check_yaml_node(entry.value, node.get_span(), document, sources);
  }
}

}  // namespace
}  // namespace fleetc

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-identifier-naming)
  using namespace fleetc;
  Context context;
  const FileId file = context.sources.add_file("a.yaml", std::string(data, data + size));
  const SourceFile& source = context.sources[file];
  const auto document = read_yaml(source, file, {.merge_keys = false}, context.diagnostics, context.budget);
  if (document.has_value() == context.diagnostics.has_errors()) std::abort();
  if (!document) return 0;
  check_yaml_node(document->get_root(), Span::from_offsets(file, 0, source.get_text().size()), *document,
                  context.sources);
  for (const YamlComment& comment : document->scan_comments()) {
    if (!context.sources.get_text(comment.span).starts_with('#')) std::abort();
  }
  return 0;
}
