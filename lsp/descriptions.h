// The short descriptions that completion and hover share.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/plugin/schema.h"
#include "fleetc/fleet.h"
#include "grammar/syntax_tree.h"

namespace fleetc::lsp {

// Help for the statements that are not declarations, which the schema does not describe.
struct StatementHelp {
  std::string_view keyword;
  bool top_level_only;
  std::string_view help;
};
inline constexpr auto statement_help = std::to_array<StatementHelp>({
    {"import", true, "Reads other fleet files, relative to this one: `import pools/*.fleet`"},
    {"let", false, "Names a value for `${name}`, in every file or only in its block: `let name = value`"},
    {"for", false, "Repeats declarations for each item of a list or field of a record: `for name in [a, b] { ... }`"},
    {"if", false, "Declares its block only if a condition is true: `if ${gpus > 1} { ... } else { ... }`"},
    {"else", false, "Declares its block only if the preceding conditions are false"},
    {"module", true, "Names a block with parameters, for `use`: `module name(site, budget = 16) { ... }`"},
    {"use", false, "Declares the body of a module: `use name { parameter = value }`"},
});

// The name and the parameters of each function in expressions.
inline constexpr auto function_parameters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"length", "value"},
    {"min", "values..."},
    {"max", "values..."},
    {"floor", "number"},
    {"ceil", "number"},
    {"contains", "collection, item"},
    {"startsWith", "text, prefix"},
    {"endsWith", "text, suffix"},
    {"join", "list, separator"},
    {"replace", "text, old, new"},
});

// Returns all library declarations. A compiled fleet contains only those that it uses.
const Fleet& get_full_library();

// Returns Markdown, which is empty if `keyword` starts no statement.
std::string get_keyword_help(std::string_view keyword);

// The following functions return one line of plain text, which may be empty.
std::string format_field_type(const FieldSpec& field);
// Returns a `let`, a field, a parameter or the header of a loop or module, truncated if it is long.
std::string format_preview(Syntax definition);
// Joins the non-empty `parts` with commas.
std::string join_nonempty(std::initializer_list<std::string> parts);
std::string format_summary(const Fleet& fleet, const Accelerator& accelerator);
std::string format_summary(const Fleet& fleet, const Machine& machine);
std::string format_summary(const Fleet& fleet, const Site& site);
std::string format_summary(const Fleet& fleet, const Pool& pool);
std::string format_summary(const Fleet& fleet, const Label& label);
std::string format_summary(const Fleet& fleet, const Job& job);

}  // namespace fleetc::lsp
