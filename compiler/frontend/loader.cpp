#include "compiler/frontend/loader.h"

#include <fmt/format.h>

#include <unordered_map>

#include "grammar/parser.h"
#include "support/text.h"

namespace fleetc {
namespace {

class Loader {
 public:
  Loader(Program& program, Evaluator& evaluator, FrontEnd& front)
      : program_(program), evaluator_(evaluator), front_(front), context_(front.context) {}

  void load_file(FileId file, std::size_t depth) {
    loaded_.emplace(context_.sources[file].get_path(), file);
    program_.loaded.push_back(file);
    const SyntaxTree& tree =
        program_.files.emplace_back(depth == 0 && program_.make_entry_tree
                                        ? program_.make_entry_tree(file, context_)
                                        : parse_file(context_.sources, file, context_.diagnostics, context_.budget));
    if (tree.skipped_statements) record_skipped_text(tree, tree.get_root());
    for (const Syntax statement : tree.get_root()) {
      if (statement.get_kind() == SyntaxKind::Let) evaluator_.declare_let(statement);
      if (statement.get_kind() == SyntaxKind::Module) evaluator_.declare_module(statement);
    }
    for (const Syntax statement : tree.get_root()) {
      if (statement.get_kind() != SyntaxKind::Import) {
        program_.statements.push_back(statement);
      } else if (statement.has_error() || !import_files(*statement.get_child(0), depth)) {
        front_.skipped.add_unknown_text();
      }
    }
  }

 private:
  void record_skipped_text(const SyntaxTree& tree, Syntax statements) {
    if (tree.nodes.size() == 1) return front_.skipped.add_unknown_text();
    std::uint32_t end = statements.get_span().begin;
    for (const Syntax statement : statements) {
      front_.skipped.add_text(tree.source.substr(end, statement.get_span().begin - end));
      end = statement.get_span().end;
      for (const Syntax part : statement) {
        if (part.get_kind() == SyntaxKind::Body) record_skipped_text(tree, part);
      }
    }
    front_.skipped.add_text(tree.source.substr(end, statements.get_span().end - end));
  }

  bool import_files(Syntax path_syntax, std::size_t depth) {
    const Value value = evaluator_.evaluate_value(path_syntax);
    if (value.kind == Value::Kind::Invalid) return false;
    if (value.kind != Value::Kind::Text) {
      front_
          .report_diagnostic(Code::BadValue, path_syntax.get_span(), path_syntax.get_source(),
                             "an import takes one path")
          .set_help("write one `import` for each path");
      return false;
    }
    const UnresolvedPath pattern{std::string(value.text), front_.get_directory(path_syntax.get_span().file),
                                 path_syntax.get_span()};
    const std::optional<std::vector<Path>> files = find_required_files(pattern, front_);
    if (!files) return false;
    for (const Path& path : *files) {
      if (!loaded_.contains(path.native())) {
        check_depth(depth + 1, path_syntax.get_span(), "imports");
        const std::optional<FileId> file = front_.context.project.load_file(path, pattern.location, context_);
        if (!file) return false;
        load_file(*file, depth + 1);
      }
      front_.context.references.add_reference(path_syntax.get_span(), {loaded_.at(path.native()), 0, 0}, std::nullopt,
                                              path.native());
    }
    return true;
  }

  Program& program_;
  Evaluator& evaluator_;
  FrontEnd& front_;
  Context& context_;
  std::unordered_map<std::string_view, FileId> loaded_;
};

}  // namespace

std::optional<std::vector<Path>> find_required_files(const UnresolvedPath& pattern, FrontEnd& front) {
  std::optional<std::vector<Path>> files = front.context.project.find_files(pattern, front.context);
  if (!files || !files->empty()) return files;
  front
      .report_diagnostic(Code::UnknownName, pattern.location, pattern.text,
                         fmt::format("no file matches {}", quote_code(pattern.text)))
      .set_help("a path is relative to the file that holds it");
  return std::nullopt;
}

void load_program(FileId entry, Program& program, Evaluator& evaluator, FrontEnd& front) {
  Loader(program, evaluator, front).load_file(entry, 0);
}

}  // namespace fleetc
