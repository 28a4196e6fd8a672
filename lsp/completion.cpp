#include "lsp/completion.h"

#include <algorithm>
#include <unordered_set>

#include "api/formats.h"
#include "compiler/routing/external_labels.h"
#include "grammar/syntax_text.h"
#include "lsp/cursor.h"
#include "lsp/descriptions.h"
#include "lsp/expression_completion.h"
#include "lsp/scope.h"
#include "report/explanations.h"
#include "report/markdown.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

class Completer {
 public:
  explicit Completer(const Compilation& compilation) : compilation_(compilation), fleet_(compilation.fleet) {}

  std::vector<Candidate> take_candidates() { return std::move(candidates_); }

  void add_for_cursor(const Cursor& cursor) {
    if (cursor.role == Cursor::Role::Keyword) add_keywords(!cursor.find_enclosing(SyntaxKind::Body));
    if (cursor.role == Cursor::Role::Name) add_declaration_names(get_keyword(*cursor.statement));
    if (cursor.role == Cursor::Role::FieldName) add_fields(cursor);
    if (cursor.role == Cursor::Role::Value && cursor.field != nullptr) add_values(cursor);
  }

 private:
  void add_candidate(Candidate candidate) {
    if (!seen_names_.insert(candidate.name).second) return;
    if (candidate.insert_text.empty()) candidate.insert_text = write_text(candidate.name);
    candidates_.push_back(std::move(candidate));
  }

  void add_keywords(bool at_top_level) {
    for (const StatementHelp& statement : statement_help) {
      if (at_top_level || !statement.top_level_only) {
        add_candidate({CandidateKind::Keyword, std::string(statement.keyword), "", std::string(statement.help)});
      }
    }
    for (const KindSpec& kind : get_builtin_formats()->get_schema()) {
      add_candidate({CandidateKind::Keyword, std::string(kind.keyword), "", get_keyword_help(kind.keyword)});
    }
  }

  void add_declaration_names(std::string_view keyword) {
    if (keyword == "use") {
      for (const Definition& definition : list_modules(compilation_))
        add_candidate({CandidateKind::Module, definition.name, definition.preview});
    }
    for (const KindSpec& kind : get_builtin_formats()->get_schema()) {
      if (kind.keyword != keyword) continue;
      if (!kind.variant.empty())
        add_candidate({CandidateKind::Choice, std::string(kind.variant), "", std::string(kind.help)});
      add_values_of_type(kind.name_type);
      if (kind.kind == Kind::Drain || kind.kind == Kind::Amend || kind.kind == Kind::Override)
        add_declared_names(Kind::Pool);
      if (kind.kind == Kind::Drain) add_declared_names(Kind::Site);
    }
  }

  void add_fields(const Cursor& cursor) {
    bool has_value = false;
    const Syntax fields = *cursor.find_enclosing(SyntaxKind::Fields);
    for (const Syntax field : fields) {
      if (field.get_span().contains(cursor.text->get_span())) {
        has_value = field.is_append() ||
                    trim_whitespace(field.get_source().substr(cursor.text->get_source().size())).starts_with('=');
      } else if (const std::optional<Syntax> name = field.get_child(0)) {
        seen_names_.emplace(get_plain_text(*name).value_or(""));
      }
    }
    const auto add_field = [&](const std::string& name, std::string detail, std::string_view help) {
      add_candidate(
          {CandidateKind::Field, name, std::move(detail), std::string(help), has_value ? name : name + " = "});
    };
    if (cursor.kind != nullptr) {
      for (const FieldSpec& field : cursor.kind->fields)
        add_field(std::string(field.name), format_field_type(field), field.help);
    } else if (cursor.statement->get_kind() == SyntaxKind::Use) {
      for (const Definition& parameter : list_parameters(compilation_, *cursor.statement))
        add_field(parameter.name, parameter.preview == parameter.name ? "required" : parameter.preview, "");
    }
  }

  void add_values(const Cursor& cursor) {
    const FieldSpec& field = *cursor.field;
    for (const Syntax item : cursor.list ? *cursor.list : *cursor.text) {
      if (item.is_text() && item.get_span() != cursor.text->get_span())
        seen_names_.emplace(get_plain_text(item).value_or(""));
    }
    // A declaration cannot be `like` itself, except that a machine may inherit from the library machine of the same
    // name.
    if (field.name == "like" && cursor.kind->kind != Kind::Machine) {
      seen_names_.emplace(get_plain_text(*cursor.statement->get_child(1)).value_or(""));
    }
    for (const std::string_view choice : field.choices) add_candidate({CandidateKind::Choice, std::string(choice)});
    if (field.refers_to) add_declared_names(*field.refers_to);
    if (field.name == "like" && cursor.kind->kind == Kind::Pool) add_templates();
    // A pool declares new nodes, so existing ones are not offered there.
    if (field.type != Type::Hosts || cursor.kind->kind != Kind::Pool) add_values_of_type(field.type);
    if (field.name == "runs-on") add_labels_without_declaration();
    if (field.name == "group") add_groups();
  }

  void add_values_of_type(Type type) {
    if (type == Type::Label) add_declared_names(Kind::Label);
    if (type == Type::Hosts) add_hostlists();
    if (type == Type::Flag) {
      for (const char* flag : {"true", "false"}) add_candidate({CandidateKind::Choice, flag});
    }
    if (type != Type::Code) return;
    for (const CodeInfo& code : get_all_codes()) {
      if (code.raised_by != stage::unwaivable) {
        add_candidate({CandidateKind::Choice, std::string(code.name), "", get_code_meaning(code.code)});
      }
    }
  }

  template <class Declarations>
  void add_declarations(const Fleet& fleet, const Declarations& declarations,
                        CandidateKind kind = CandidateKind::Declared) {
    for (const auto& declared : declarations) {
      add_candidate({kind, declared.name, format_summary(fleet, declared), format_markdown_text(declared.description)});
    }
  }

  void add_declared_names(Kind kind) {
    if (kind == Kind::Site) add_declarations(fleet_, fleet_.sites);
    if (kind == Kind::Pool) add_declarations(fleet_, fleet_.pools);
    if (kind == Kind::Job) add_declarations(fleet_, fleet_.jobs);
    if (kind == Kind::Label) add_declarations(fleet_, fleet_.labels, CandidateKind::Label);
    if (kind != Kind::Machine && kind != Kind::Accelerator) return;
    for (const Fleet* fleet : {&fleet_, &get_full_library()}) {
      kind == Kind::Machine ? add_declarations(*fleet, fleet->machines) : add_declarations(*fleet, fleet->accelerators);
    }
  }

  // Templates are in the references but not in the fleet. The pools among these names are already in `seen_names_`.
  void add_templates() {
    for (const Reference& reference : compilation_.references.all) {
      if (reference.kind == Kind::Pool) add_candidate({CandidateKind::Declared, reference.name, "template"});
    }
  }

  void add_hostlists() {
    for (const Pool& pool : fleet_.pools) {
      if (!pool.nodes) continue;
      for (const std::string& hostlist : fold_hostlists(fleet_.nodes.get_hostlist({&pool.nodes->value, 1}))) {
        add_candidate({CandidateKind::Declared, hostlist, "pool " + pool.name, "", write_hostlist(hostlist)});
      }
    }
  }

  void add_labels_without_declaration() {
    for (const External& external : fleet_.externals) {
      if (const auto label = get_glob_literal(external.name)) {
        add_candidate({CandidateKind::Label, *label, "external", format_markdown_text(external.description)});
      }
    }
    for (const Pool& pool : fleet_.pools) {
      for (const std::string_view label : get_default_labels(pool)) {
        add_candidate({CandidateKind::Label, std::string(label), "default label"});
      }
    }
  }

  void add_groups() {
    for (const Pool& pool : fleet_.pools) {
      if (pool.group) add_candidate({CandidateKind::Declared, pool.group->value});
    }
    for (const External& group : fleet_.external_groups) {
      if (const auto name = get_glob_literal(group.name)) add_candidate({CandidateKind::Declared, *name, "external"});
    }
  }

  const Compilation& compilation_;
  const Fleet& fleet_;
  std::unordered_set<std::string> seen_names_;
  std::vector<Candidate> candidates_;
};

// Writing a label in a pool creates it, so the half-typed label would be offered as its own completion.
void drop_typed_label(Completions& completions, const Fleet& fleet) {
  for (const Label& label : fleet.labels) {
    if (label.carriers.size() > 1 || !label.location.span.contains(completions.typed_span)) continue;
    std::erase_if(completions.candidates, [&label](const Candidate& offered) { return offered.name == label.name; });
    return;
  }
}

}  // namespace

Completions compute_completions(const Compilation& compilation, FileId file, std::uint32_t offset,
                                const Recompiler& recompile) {
  const std::string_view text = compilation.sources[file].get_text();
  std::optional<Probe> probe(std::in_place, text, offset, offset, "x");
  const auto contains_cursor = [offset](Span comment) { return comment.begin < offset && offset < comment.end; };
  if (std::ranges::any_of(probe->tree.comments, contains_cursor)) return {};

  if (auto completions = complete_expression(compilation, file, offset, recompile)) return *std::move(completions);

  Completer completer(compilation);
  const bool unclosed_string = !probe->cursor.text;
  if (unclosed_string) probe.emplace(text, offset, offset, "x\"");
  const std::optional<Syntax> typed = probe->cursor.text;
  if (!typed) return {};
  completer.add_for_cursor(probe->cursor);
  const bool quoted = typed->get_kind() == SyntaxKind::String;
  Completions completions{Span::from_offsets(file, typed->get_span().begin + (quoted ? 1 : 0), offset),
                          completer.take_candidates()};
  drop_typed_label(completions, compilation.fleet);
  if (!quoted) return completions;
  for (Candidate& candidate : completions.candidates) {
    candidate.insert_text = write_string(candidate.name).substr(1);
    if (!unclosed_string) candidate.insert_text.pop_back();
  }
  return completions;
}

}  // namespace fleetc::lsp
