// Invariants of the formatter, for the property tests and the fuzzer.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fleetc/compile.h"
#include "fleetc/outputs.h"
#include "grammar/formatter.h"
#include "grammar/parser.h"
#include "support/text.h"

namespace fleetc {

// Returns the path and bytes of each output, or an empty list if `fleet` has an error.
inline std::vector<std::pair<Path, std::string>> render_fleet_outputs(std::string fleet) {
  Compilation compilation = compile_text(std::move(fleet));
  if (!compilation.resolved) return {};
  std::vector<std::pair<Path, std::string>> outputs;
  for (Output& output : render_outputs(compilation)) outputs.emplace_back(output.path, std::move(output.bytes));
  if (!compilation.ok()) return {};
  return outputs;
}

// The syntax tree and comments of a source text, without its layout.
struct NormalizedSource {
  explicit NormalizedSource(std::string text) {
    Context context;
    const SyntaxTree tree =
        parse_file(context.sources, context.sources.add_file("", std::move(text)), context.diagnostics, context.budget);
    add_node(tree.get_root());
    for (const Span comment : tree.comments) comments.emplace_back(trim_whitespace(context.sources.get_text(comment)));
  }

  void add_node(Syntax node) {
    structure += '(' + std::to_string(static_cast<int>(node.get_kind())) + ' ';
    if (node.is_append()) structure += "+=";
    if (node.is_text()) structure += node.get_source();
    for (const Syntax child : node) add_node(child);
    structure += ')';
  }

  std::string structure;
  std::vector<std::string> comments;
};

// Describes the invariant that formatting `text` violates. Returns an empty string if there is none.
inline std::string find_formatting_violation(const std::string& text) {
  const std::optional<std::string> formatted = format_text(text);
  if (!formatted) return render_fleet_outputs(text).empty() ? "" : "the formatter rejects a fleet that builds";
  if (format_text(*formatted) != formatted) return "formatting is not idempotent";
  const NormalizedSource before(text);
  const NormalizedSource after(*formatted);
  if (before.comments != after.comments) return "the comments differ";
  if (before.structure != after.structure) return "the syntax differs";
  return render_fleet_outputs(text) == render_fleet_outputs(*formatted) ? "" : "the outputs differ";
}

}  // namespace fleetc
