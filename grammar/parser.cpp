#include "grammar/parser.h"

#include <algorithm>
#include <ranges>

#include "grammar/expression_rules.h"

namespace fleetc {
namespace {

namespace peg = tao::pegtl;
using FleetInput = peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf_crlf, const char*>;

class TreeBuilder;
void parse_interpolations(std::string_view text, TreeBuilder& builder);

class TreeBuilder {
 public:
  TreeBuilder(SyntaxTree& tree, Diagnostics& diagnostics, Budget& budget)
      : tree_(tree), diagnostics_(diagnostics), budget_(budget), previous_{tree.file, 0, 0} {}

  void open_node(SyntaxKind kind, const char* position) {
    if (is_nesting(kind))
      check_depth(++depth_, make_span(position, position + 1),
                  kind > SyntaxKind::Interpolation ? "expressions" : "brackets and loops");
    budget_.consume_work(cost::syntax_node, make_span(position, position));
    if (tree_.nodes.size() >= limits::syntax_nodes)
      throw LimitExceeded(make_span(position, position), "the file has more than 4 million words and brackets");
    open_.push_back(tree_.nodes.size());
    tree_.nodes.push_back({kind, false, false, get_offset(position), get_offset(position), 1});
  }

  void wrap_last_node(SyntaxKind kind) {
    if (has_expression_error_) last_closed_ = tree_.nodes.size() - 1;
    budget_.consume_work((tree_.nodes.size() - last_closed_) / 4, previous_);
    open_node(kind, tree_.source.data() + tree_.nodes[last_closed_].begin);
    if (has_expression_error_) return;  // The operand may be missing.
    std::ranges::rotate(tree_.nodes | std::views::drop(last_closed_), tree_.nodes.end() - 1);
    open_.back() = last_closed_;
  }

  void close_node() {
    last_closed_ = open_.back();
    SyntaxNode& node = tree_.nodes[open_.back()];
    node.end = std::max(node.begin, previous_.end);
    node.size = static_cast<std::uint32_t>(tree_.nodes.size() - open_.back());
    open_.pop_back();
    if (is_nesting(node.kind)) --depth_;
  }

  void add_token(const char* begin, const char* end) {
    if (begin != end) previous_ = make_span(begin, end);
  }

  void add_leaf(SyntaxKind kind, const char* begin, const char* end) {
    // `+` is a word character, but no field's name ends with it, so `labels+=` contains the operator.
    if (kind == SyntaxKind::Word && end[-1] == '+' && end - begin > 1 &&
        tree_.source.substr(get_offset(end)).starts_with('=') && is_at_declaration_field()) {
      mark_append();
      --end;
    }
    open_node(kind, begin);
    if (kind == SyntaxKind::Word || kind == SyntaxKind::String) parse_interpolations({begin, end}, *this);
    add_token(begin, end);
    close_node();
  }

  void mark_append() { tree_.nodes[open_.back()].is_append = true; }
  void start_expression() { has_expression_error_ = false; }

  void add_comment(const char* begin, const char* end) {
    budget_.consume_work(cost::syntax_node, make_span(begin, end));
    tree_.comments.push_back(make_span(begin, end));
  }

  void report_error(Expected expected, const char* position) {
    budget_.consume_work(cost::value, make_span(position, position));
    mark_invalid(expected);
    if (expected >= Expected::Operand && std::exchange(has_expression_error_, true)) return;
    const bool unclosed =
        expected == Expected::ListEnd || expected == Expected::BlockEnd || expected == Expected::ParametersEnd;
    // Recovery from an error on this line may have skipped the closing bracket, so its absence is not reported.
    const bool follows_error =
        last_error_ && (*last_error_ == get_offset(position) || (unclosed && is_on_last_error_line()));
    last_error_ = get_offset(position);
    if (follows_error) return;
    const std::uint32_t opener = tree_.nodes[open_.back()].begin;
    report_syntax_error({expected, get_offset(position), previous_, {tree_.file, opener, opener + 1}}, tree_.source,
                        diagnostics_);
  }

 private:
  // A declaration's own braces do not count towards the limit on nesting.
  bool is_nesting(SyntaxKind kind) const {
    using enum SyntaxKind;
    return kind == List || kind == Body || kind == Parentheses || kind == Not || kind == Call || kind == Index ||
           kind == Conditional || (kind == Fields && get_open_kind(0) != Declaration);
  }

  // `distance` is 0 for the innermost open node.
  SyntaxKind get_open_kind(std::size_t distance) const { return tree_.nodes[open_[open_.size() - 1 - distance]].kind; }

  bool is_at_declaration_field() const {
    return get_open_kind(0) == SyntaxKind::Field && open_.back() + 1 == tree_.nodes.size() &&
           get_open_kind(2) == SyntaxKind::Declaration;
  }

  bool is_on_last_error_line() const {
    return *last_error_ < previous_.end &&
           tree_.source.substr(*last_error_, previous_.end - *last_error_).find('\n') == std::string_view::npos;
  }

  void mark_invalid(Expected expected) {
    tree_.has_errors = true;
    const SyntaxKind innermost = get_open_kind(0);
    const bool in_statement_head = innermost != SyntaxKind::Fields && innermost != SyntaxKind::Field &&
                                   innermost != SyntaxKind::List && innermost != SyntaxKind::File &&
                                   innermost != SyntaxKind::Body;
    const bool between_statements = expected == Expected::Statement || expected == Expected::TopLevel;
    if ((in_statement_head || between_statements) && expected != Expected::BraceOnSameLine &&
        expected < Expected::Operand) {
      tree_.skipped_statements = true;
    }
    for (const std::size_t index : std::views::reverse(open_)) {
      SyntaxNode& node = tree_.nodes[index];
      node.has_error = true;
      if (node.kind == SyntaxKind::Body) break;
    }
  }

  std::uint32_t get_offset(const char* position) const {
    return static_cast<std::uint32_t>(position - tree_.source.data());
  }
  Span make_span(const char* begin, const char* end) const { return {tree_.file, get_offset(begin), get_offset(end)}; }

  SyntaxTree& tree_;
  Diagnostics& diagnostics_;
  Budget& budget_;
  std::vector<std::size_t> open_;
  std::size_t last_closed_ = 0;
  bool has_expression_error_ = false;
  std::size_t depth_ = 0;
  Span previous_;
  std::optional<std::uint32_t> last_error_;
};

// Overloads, unlike specializations, also match the rules that derive from these.
template <SyntaxKind Kind>
void apply_rule(const rules::Open<Kind>* /*rule*/, TreeBuilder& builder, const char* begin, const char* /*end*/) {
  builder.open_node(Kind, begin);
}
template <SyntaxKind Kind>
void apply_rule(const rules::Wrap<Kind>* /*rule*/, TreeBuilder& builder, const char* /*begin*/, const char* /*end*/) {
  builder.wrap_last_node(Kind);
}
void apply_rule(const rules::AppendOperator* /*rule*/, TreeBuilder& builder, const char* /*begin*/,
                const char* /*end*/) {
  builder.mark_append();
}
void apply_rule(const rules::Close* /*rule*/, TreeBuilder& builder, const char* /*begin*/, const char* /*end*/) {
  builder.close_node();
}
template <Expected What>
void apply_rule(const rules::RecordError<What>* /*rule*/, TreeBuilder& builder, const char* begin,
                const char* /*end*/) {
  builder.report_error(What, begin);
}
template <class Rule>
void apply_rule(const rules::Token<Rule>* /*rule*/, TreeBuilder& builder, const char* begin, const char* end) {
  builder.add_token(begin, end);
}
template <SyntaxKind Kind, class Rule>
void apply_rule(const rules::Leaf<Kind, Rule>* /*rule*/, TreeBuilder& builder, const char* begin, const char* end) {
  builder.add_leaf(Kind, begin, end);
}
void apply_rule(const rules::Comment* /*rule*/, TreeBuilder& builder, const char* begin, const char* end) {
  builder.add_comment(begin, end);
}

template <class Rule>
concept HasAction = requires(const Rule* rule, TreeBuilder& builder, const char* position) {
  apply_rule(rule, builder, position, position);
};

template <class Rule>
struct BuildTree : peg::nothing<Rule> {};

template <HasAction Rule>
struct BuildTree<Rule> {
  template <class Input>
  static void apply(const Input& in, TreeBuilder& builder) {
    apply_rule(static_cast<const Rule*>(nullptr), builder, in.begin(), in.end());
  }
};

template <class Rule>
std::size_t get_match_length(std::string_view text) {
  FleetInput input(text.data(), text.data() + text.size(), "");
  return peg::parse<Rule>(input) ? static_cast<std::size_t>(input.current() - text.data()) : 0;
}

// Adds a node for each `${expression}` in `text`, which is the source of a Word or a String.
void parse_interpolations(std::string_view text, TreeBuilder& builder) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '\\') {
      ++offset;
    } else if (const std::size_t length =
                   text[offset] == '$' ? get_match_length<rules::Reference>(text.substr(offset)) : 0) {
      FleetInput input(text.data() + offset, text.data() + offset + length, "");
      builder.start_expression();
      peg::parse<rules::Interpolation, BuildTree>(input, builder);
      offset += length - 1;
    }
  }
}

}  // namespace

SyntaxTree parse_span(const Sources& sources, Span span, Diagnostics& diagnostics, Budget& budget) {
  SyntaxTree tree{span.file, sources[span.file].get_text(), {}, {}};
  const std::string_view text = sources.get_text(span);
  tree.nodes.reserve(std::min(text.size() / 4, limits::syntax_nodes));
  TreeBuilder builder(tree, diagnostics, budget);
  builder.open_node(SyntaxKind::File, text.data());
  FleetInput input(text.data(), text.data() + text.size(), "");
  peg::parse<rules::File, BuildTree>(input, builder);
  builder.close_node();
  tree.nodes.front().end = span.end;
  return tree;
}

SyntaxTree parse_file(const Sources& sources, FileId file, Diagnostics& diagnostics, Budget& budget) {
  const std::string_view text = sources[file].get_text();
  if (!check_encoding(sources[file], file, diagnostics) ||
      !check_conflict_markers(text, file, Code::Syntax, diagnostics)) {
    return {file, text, {SyntaxNode()}, {}, true, true};
  }
  return parse_span(sources, Span::from_offsets(file, 0, text.size()), diagnostics, budget);
}

std::size_t get_word_length(std::string_view text) { return get_match_length<rules::WordPattern>(text); }

std::size_t get_interpolation_length(std::string_view text) { return get_match_length<rules::Reference>(text); }

}  // namespace fleetc
