#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tao/pegtl/contrib/limit_depth.hpp>

#include "compiler/workflows/syntax/expression.h"
#include "compiler/workflows/syntax/expression_rules.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// These two limits are GitHub's.
constexpr std::size_t max_expression_depth = 50;
constexpr std::size_t max_expression_length = 21'000;

// Builds the tree on a stack of operands. Each method takes the text that its rule matched.
class ExpressionBuilder {
 public:
  using Kind = Expression::Kind;

  ExpressionBuilder(const Excerpt& scalar, bool allows_nesting) : scalar_(scalar), allows_nesting_(allows_nesting) {}

  void check_inner_opening(std::string_view matched) {
    if (allows_nesting_) return;
    throw ValidationError{make_excerpt(matched), "unexpected `${{` in an expression",
                          "remove the inner `${{` and its `}}`"};
  }

  void skip_whitespace(std::string_view matched) { parsed_end_ = std::max(parsed_end_, make_excerpt(matched).end); }
  void push_wildcard(std::string_view matched) { push_operand(Kind::Wildcard, matched); }
  void push_text(std::string_view matched) { push_operand(Kind::Text, matched).text = matched; }

  void push_quoted(std::string_view matched) {
    const std::string_view inside = matched.substr(1, matched.size() - 2);
    std::string& value = push_operand(Kind::Text, inside.empty() ? matched : inside).text;
    for (std::size_t index = 0; index < inside.size(); index += inside[index] == '\'' ? 2U : 1U) value += inside[index];
  }

  void push_number(std::string_view matched) {
    const std::optional<double> value = parse_number_or_infinity(matched);
    if (!value) {
      throw ValidationError{make_excerpt(matched), fmt::format("{} is not a number", quote_code(matched)),
                            "put text in single quotes"};
    }
    push_operand(Kind::Number, matched).number = *value;
  }

  void push_word(std::string_view matched) {
    if (matched == "null") {
      push_operand(Kind::Null, matched);
    } else if (matched == "true" || matched == "false") {
      push_operand(Kind::Boolean, matched).number = matched == "true" ? 1 : 0;
    } else if (matched == "NaN" || matched == "Infinity") {
      using Double = std::numeric_limits<double>;
      push_operand(Kind::Number, matched).number = matched == "NaN" ? Double::quiet_NaN() : Double::infinity();
    } else {
      push_operand(Kind::Context, matched).text = fold_case(matched);
    }
  }

  void begin_call(std::string_view /*matched*/) { get_top().kind = Kind::Call; }
  void end_call(std::string_view matched) { get_top().excerpt.end = make_excerpt(matched).end; }
  void add_argument(std::string_view matched) { attach_operand(pop_operand(), matched); }

  void add_key(std::string_view matched) {
    Operand key = pop_operand();
    const std::string_view before = scalar_.get_text().substr(0, make_excerpt(matched).begin - scalar_.begin);
    if (get_top().is_constant() && !trim_whitespace(before).ends_with(')')) {
      throw ValidationError{make_excerpt(matched), fmt::format("unexpected {} after a literal", quote_code(matched)),
                            "read keys from a context, or from the result of a function"};
    }
    if (get_top().kind != Kind::Context && get_top().kind != Kind::Access) wrap_operand(Kind::Access);
    // GitHub counts each further key as one more level.
    if (get_top().operands.size() > (get_top().kind == Kind::Access ? 1U : 0U)) ++stack_.back().depth;
    attach_operand(std::move(key), matched);
  }

  void add_negation(std::string_view matched) {
    wrap_operand(Kind::Not);
    get_top().excerpt = make_excerpt(trim_whitespace(matched));
  }

  void add_comparison(std::string_view matched) {
    Operand right = pop_operand();
    wrap_operand(Kind::Comparison);
    get_top().text = matched.substr(0, matched[1] == '=' ? 2 : 1);
    attach_operand(std::move(right), matched);
  }

  void add_logical(std::string_view matched) {
    const Kind kind = matched.front() == '&' ? Kind::And : Kind::Or;
    Operand right = pop_operand();
    if (get_top().kind != kind) wrap_operand(kind);
    attach_operand(std::move(right), matched);
  }

  Expression build_expression() {
    if (stack_.size() == 1) return pop_operand().expression;
    Expression whole{Kind::Interpolation, scalar_};
    for (Operand& part : stack_) whole.operands.push_back(std::move(part.expression));
    return whole;
  }

  ValidationError make_depth_error() const {
    return {scalar_, fmt::format("this expression goes more than {} deep", max_expression_depth), "make it simpler"};
  }

  ValidationError make_syntax_error() const {
    const std::string_view rest = scalar_.node->get_text().substr(parsed_end_, scalar_.end - parsed_end_);
    if (rest.empty()) return {scalar_, "this expression is not finished", "look for a missing `}}`, `)` or operand"};
    const std::string_view found = rest.substr(0, rest.find_first_of(" \t\r\n"));
    if (rest.front() == '\'' && rest.find('\'', 1) == std::string_view::npos) {
      return {make_excerpt(found), "this quote is never closed", "end the text with `'`"};
    }
    return {make_excerpt(found), fmt::format("unexpected {} in an expression", quote_code(found)),
            rest.front() == '"' ? "text in an expression takes single quotes"
                                : "look for a missing operator, operand or bracket before it"};
  }

 private:
  struct Operand {
    Expression expression;
    std::size_t depth = 1;
  };

  Excerpt make_excerpt(std::string_view matched) const {
    return scalar_.make_slice(static_cast<std::size_t>(matched.data() - scalar_.get_text().data()), matched.size());
  }
  Expression& get_top() { return stack_.back().expression; }
  Expression& push_operand(Kind kind, std::string_view matched) {
    stack_.push_back({{kind, make_excerpt(matched)}});
    return get_top();
  }
  Operand pop_operand() {
    Operand last = std::move(stack_.back());
    stack_.pop_back();
    return last;
  }
  void add_operand(Operand operand) {
    stack_.back().depth = std::max(stack_.back().depth, operand.depth + 1);
    if (stack_.back().depth > max_expression_depth) throw make_depth_error();
    get_top().operands.push_back(std::move(operand.expression));
  }
  void attach_operand(Operand operand, std::string_view matched) {
    get_top().excerpt.end = make_excerpt(trim_whitespace(matched)).end;
    add_operand(std::move(operand));
  }
  void wrap_operand(Kind kind) {
    Operand inner = pop_operand();
    stack_.push_back({{kind, inner.expression.excerpt}});
    add_operand(std::move(inner));
  }

  Excerpt scalar_;
  bool allows_nesting_;
  std::vector<Operand> stack_;
  std::size_t parsed_end_ = scalar_.begin;
};

template <void (ExpressionBuilder::*Method)(std::string_view)>
struct MethodAction {
  template <class Input>
  static void apply(const Input& in, ExpressionBuilder& builder) {
    (builder.*Method)(in.string_view());
  }
};

// clang-format off
template <class Rule> struct Build : rules::peg::nothing<Rule> {};
template <> struct Build<rules::Whitespace> : MethodAction<&ExpressionBuilder::skip_whitespace> {};
template <> struct Build<rules::InnerOpening> : MethodAction<&ExpressionBuilder::check_inner_opening> {};
template <> struct Build<rules::Number> : MethodAction<&ExpressionBuilder::push_number> {};
template <> struct Build<rules::Quoted> : MethodAction<&ExpressionBuilder::push_quoted> {};
template <> struct Build<rules::Word> : MethodAction<&ExpressionBuilder::push_word> {};
template <> struct Build<rules::CallStart> : MethodAction<&ExpressionBuilder::begin_call> {};
template <> struct Build<rules::Argument> : MethodAction<&ExpressionBuilder::add_argument> {};
template <> struct Build<rules::CallEnd> : MethodAction<&ExpressionBuilder::end_call> {};
template <> struct Build<rules::Wildcard> : MethodAction<&ExpressionBuilder::push_wildcard> {};
template <> struct Build<rules::Property> : MethodAction<&ExpressionBuilder::push_text> {};
template <> struct Build<rules::Key> : MethodAction<&ExpressionBuilder::add_key> {};
template <> struct Build<rules::Negation> : MethodAction<&ExpressionBuilder::add_negation> {};
template <> struct Build<rules::Unary> : rules::peg::limit_depth<limits::depth> {};
template <> struct Build<rules::OrderTail> : MethodAction<&ExpressionBuilder::add_comparison> {};
template <> struct Build<rules::EqualityTail> : MethodAction<&ExpressionBuilder::add_comparison> {};
template <> struct Build<rules::AndTail> : MethodAction<&ExpressionBuilder::add_logical> {};
template <> struct Build<rules::OrTail> : MethodAction<&ExpressionBuilder::add_logical> {};
template <> struct Build<rules::Verbatim> : MethodAction<&ExpressionBuilder::push_text> {};
// clang-format on

template <class Rule>
Expression parse_trimmed(const Excerpt& scalar, bool allows_nesting = false) {
  const std::string_view text = trim_whitespace(scalar.get_text());
  const Excerpt trimmed =
      scalar.make_slice(static_cast<std::size_t>(text.data() - scalar.get_text().data()), text.size());
  const auto make_length_error = [&] {
    return ValidationError{trimmed, fmt::format("this expression is longer than {} characters", max_expression_length),
                           "make it shorter"};
  };
  if (text.size() > limits::text_bytes) throw make_length_error();
  ExpressionBuilder builder(trimmed, allows_nesting);
  rules::peg::memory_input<rules::peg::tracking_mode::lazy> input(text.data(), text.size(), "");
  try {
    if (!rules::peg::parse<Rule, Build>(input, builder)) throw builder.make_syntax_error();
  } catch (const rules::peg::parse_error&) {
    throw builder.make_depth_error();
  }
  if (text.size() > max_expression_length && count_code_points(text) > max_expression_length) throw make_length_error();
  return builder.build_expression();
}

}  // namespace

Expression parse_interpolated(const Excerpt& scalar) {
  if (has_expression(scalar.get_text())) return parse_trimmed<rules::Interpolated>(scalar);
  return {Expression::Kind::Text, scalar, std::string(scalar.get_text())};
}

Expression parse_condition(const Excerpt& scalar) {
  return has_expression(scalar.get_text()) ? parse_trimmed<rules::Interpolated>(scalar)
                                           : parse_trimmed<rules::Bare>(scalar);
}

std::optional<Expression> parse_intended_condition(const Excerpt& scalar) {
  try {
    return parse_trimmed<rules::Bare>(scalar, true);
  } catch (const ValidationError&) {
    return std::nullopt;
  }
}

}  // namespace fleetc::github
