// The PEGTL grammar of `${expression}`. As in fleet_rules.h, a rule that has opened a node must succeed. Only the first
// error of an expression is reported, so no rule skips text.
#pragma once

#include "grammar/fleet_rules.h"

namespace fleetc::rules {

// Opens a node whose first child is the node that was closed last.
template <SyntaxKind Kind>
struct Wrap : peg::success {};
// If `Ahead` follows the preceding operand, makes a node of that operand and `Rules`.
template <SyntaxKind Kind, class Ahead, class... Rules>
struct Suffix : opt<at<Blanks, Ahead>, Wrap<Kind>, Rules..., Close> {};
template <char Character>
struct Symbol : seq<Blanks, Token<one<Character>>> {};
template <char Character, Expected What>
struct RequiredSymbol : sor<Symbol<Character>, RecordError<What>> {};

struct Expression;
struct SizeUnit
    : sor<seq<one<'K', 'M', 'G', 'T', 'P', 'k', 'm', 'g', 't', 'p'>, peg::istring<'i', 'b'>>, peg::istring<'g', 'b'>> {
};
struct Number
    : seq<opt<one<'-'>>, peg::list<plus<peg::digit>, one<'_'>>, opt<one<'.'>, plus<peg::digit>>, opt<SizeUnit>> {};
struct Constant
    : sor<peg::string<'t', 'r', 'u', 'e'>, peg::string<'f', 'a', 'l', 's', 'e'>, peg::string<'n', 'u', 'l', 'l'>> {};
struct Literal : Leaf<SyntaxKind::Literal, sor<plus<SingleQuoted>, seq<sor<Number, Constant>, not_at<NameCharacter>>>> {
};
struct Identifier : Leaf<SyntaxKind::Identifier, Name> {};
struct Call
    : seq<at<Name, Blanks, one<'('>>, Node<SyntaxKind::Call, Identifier, Symbol<'('>,
                                           opt<not_at<Blanks, one<')'>>, Expression, star<Symbol<','>, Expression>>,
                                           RequiredSymbol<')', Expected::ClosingParenthesis>>> {};
struct Parentheses
    : seq<at<one<'('>>,
          Node<SyntaxKind::Parentheses, Symbol<'('>, Expression, RequiredSymbol<')', Expected::ClosingParenthesis>>> {};
struct Primary : sor<Literal, Call, Leaf<SyntaxKind::Variable, Name>, Parentheses> {};

struct Dot : seq<one<'.'>, not_at<one<'.'>>> {};
struct Member : seq<Token<Dot>, sor<Identifier, RecordError<Expected::MemberName>>> {};
struct Index : seq<at<one<'['>>,
                   Node<SyntaxKind::Index, Symbol<'['>, Expression, RequiredSymbol<']', Expected::ClosingBracket>>> {};
struct Access : seq<Primary, Suffix<SyntaxKind::Access, sor<Dot, one<'['>>, plus<Blanks, sor<Member, Index>>>> {};
struct Operand;
struct Not : seq<at<one<'!'>>, Node<SyntaxKind::Not, Symbol<'!'>, Operand>> {};
struct Operand : seq<Blanks, sor<Not, Access, RecordError<Expected::Operand>>> {};

template <class Inner, class Operator>
struct Operation
    : seq<Inner, Suffix<SyntaxKind::Operation, Operator, plus<Blanks, Leaf<SyntaxKind::Operator, Operator>, Inner>>> {};
struct Product : Operation<Operand, one<'*', '/', '%'>> {};
struct Sum : Operation<Product, one<'+', '-'>> {};
struct Range : Operation<Sum, peg::two<'.'>> {};
struct Comparison : Operation<Range, seq<one<'<', '>'>, opt<one<'='>>>> {};
struct Equality : Operation<Comparison, seq<one<'=', '!'>, one<'='>>> {};
struct Conjunction : Operation<Equality, peg::two<'&'>> {};
struct Disjunction : Operation<Conjunction, peg::two<'|'>> {};
struct Expression : seq<Disjunction, Suffix<SyntaxKind::Conditional, one<'?'>, Symbol<'?'>, Expression,
                                            RequiredSymbol<':', Expected::Colon>, Expression>> {};

// The input is one match of `Reference`.
struct Interpolation : Node<SyntaxKind::Interpolation, Token<peg::string<'$', '{'>>, Expression,
                            sor<at<Blanks, one<'}'>>, RecordError<Expected::Operator>>, Token<star<peg::any>>> {};

}  // namespace fleetc::rules
