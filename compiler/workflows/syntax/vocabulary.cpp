#include "compiler/workflows/syntax/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/algorithms.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

struct Signature {
  std::string_view name;
  std::size_t min_count = 0;
  std::size_t max_count = 0;
  std::string_view usage;
};

constexpr std::size_t max_arguments = 255;
constexpr std::array<Signature, 12> signatures = {{
    {"contains", 2, 2, "contains(TEXT_OR_LIST, ITEM)"},
    {"startsWith", 2, 2, "startsWith(TEXT, START)"},
    {"endsWith", 2, 2, "endsWith(TEXT, END)"},
    {"format", 1, max_arguments, "format(PATTERN, VALUE, ...)"},
    {"join", 1, 2, "join(LIST, SEPARATOR)"},
    {"toJSON", 1, 1, "toJSON(VALUE)"},
    {"fromJSON", 1, 1, "fromJSON(TEXT)"},
    {"case", 3, max_arguments, "case(CONDITION, VALUE, ..., DEFAULT)"},
    {"always", 0, 0, "always()"},
    {"cancelled", 0, 0, "cancelled()"},
    {"success", 0, max_arguments, "success()"},
    {"failure", 0, max_arguments, "failure()"},
}};

ValidationError make_context_error(const Expression& context, const Vocabulary& vocabulary) {
  const Excerpt& excerpt = context.excerpt;
  const std::span<const std::string_view> names = vocabulary.contexts;
  if (has_context(vocabulary::all, context.text)) {
    return {excerpt, fmt::format("GitHub does not let {} read {}", vocabulary.key, quote_code(context.text)),
            fmt::format("pass the value through {}", format_names(names, "or"))};
  }
  if (context.text == "true" || context.text == "false" || context.text == "null") {
    return {excerpt, fmt::format("there is no context {}", quote_code(excerpt.get_text())),
            fmt::format("write {}: literals are case-sensitive", quote_code(context.text))};
  }
  return {excerpt, fmt::format("there is no context {}", quote_code(context.text)),
          format_suggestion(context.text, names,
                            fmt::format("put text in single quotes, or read {}", format_names(names, "or")))};
}

std::optional<ValidationError> check_call(const Expression& call, const Vocabulary& vocabulary) {
  const auto* const signature = std::ranges::find_if(
      signatures, [&](const Signature& known) { return equals_ignoring_case(known.name, call.text); });
  if (call.text == "hashfiles")
    return ValidationError{call.excerpt, "only a step can call `hashFiles`", "call it in a step"};
  if (signature == signatures.end()) {
    const std::vector<std::string_view> names = transform_to_vector(signatures, &Signature::name);
    return ValidationError{
        call.excerpt,
        fmt::format("there is no function {}", quote_code(call.excerpt.get_text().substr(0, call.text.size()))),
        format_suggestion(call.text, names, "GitHub has " + format_names(names))};
  }
  if (is_status_function(call.text) && !vocabulary.has_status_functions) {
    return ValidationError{call.excerpt,
                           fmt::format("GitHub does not let {} call `{}`", vocabulary.key, signature->name),
                           "move the condition to the job's `if`"};
  }
  const std::size_t argument_count = call.operands.size();
  if (argument_count < signature->min_count || argument_count > signature->max_count ||
      (call.text == "case" && argument_count % 2 == 0)) {
    return ValidationError{call.excerpt,
                           fmt::format("`{}` cannot take {}", signature->name,
                                       format_count(static_cast<std::int64_t>(argument_count), "argument")),
                           fmt::format("write `{}`", signature->usage)};
  }
  return std::nullopt;
}

}  // namespace

bool has_context(const Vocabulary& vocabulary, std::string_view name) {
  return std::ranges::contains(vocabulary.contexts, name);
}

bool is_status_function(std::string_view name) {
  return name == "always" || name == "success" || name == "failure" || name == "cancelled";
}

std::string normalize_context_path(std::string_view name) {
  std::string path = fold_case(name);
  if (path.starts_with("github.event.inputs.")) return path.substr(std::string_view("github.event.").size());
  return path.starts_with("jobs.") ? "needs" + path.substr(path.find('.')) : path;
}

std::optional<ValidationError> check_vocabulary(const Expression& expression, const Vocabulary& vocabulary) {
  if (expression.kind == Expression::Kind::Context && !has_context(vocabulary, expression.text)) {
    return make_context_error(expression, vocabulary);
  }
  if (expression.kind == Expression::Kind::Call) {
    if (std::optional<ValidationError> error = check_call(expression, vocabulary)) return error;
  }
  for (const Expression& operand : expression.operands) {
    if (std::optional<ValidationError> error = check_vocabulary(operand, vocabulary)) return error;
  }
  return std::nullopt;
}

}  // namespace fleetc::github
