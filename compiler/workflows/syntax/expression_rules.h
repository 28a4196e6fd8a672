// The grammar of GitHub's expressions. It never backtracks over a token, so actions need no rollback.
#pragma once

#include <tao/pegtl.hpp>

namespace fleetc::github::rules {

namespace peg = tao::pegtl;

// Follows every token. GitHub also accepts a no-break space.
struct Whitespace : peg::star<peg::sor<peg::space, peg::utf8::one<0xA0>>> {};
template <char... Characters>
struct Token : peg::seq<peg::string<Characters...>, Whitespace> {};

struct NameCharacter : peg::sor<peg::identifier_other, peg::one<'-'>> {};
struct Name : peg::seq<peg::identifier_first, peg::star<NameCharacter>> {};

struct Disjunction;

struct Number : peg::seq<peg::sor<peg::digit, peg::one<'-', '+', '.'>>,
                         peg::star<peg::sor<peg::alnum, peg::one<'-', '+', '.'>>>> {};
struct Quoted : peg::seq<peg::one<'\''>, peg::star<peg::sor<peg::not_one<'\''>, peg::two<'\''>>>, peg::one<'\''>> {};
struct Word : Name {};
struct Argument : peg::seq<Disjunction> {};
struct CallStart : peg::one<'('> {};
struct CallEnd : peg::one<')'> {};
struct Arguments
    : peg::seq<CallStart, Whitespace,
               peg::if_then_else<peg::at<peg::one<')'>>, peg::success, peg::list<Argument, Token<','>>>, CallEnd> {};
struct Opening : peg::string<'$', '{', '{'> {};
struct InnerOpening : Opening {};
struct Group : peg::sor<peg::seq<Token<'('>, Disjunction, peg::one<')'>>,
                        peg::seq<InnerOpening, Whitespace, Disjunction, peg::two<'}'>>> {};
struct Primary
    : peg::seq<peg::sor<Group, Quoted, Number, peg::seq<Word, Whitespace, peg::opt<Arguments>>>, Whitespace> {};

struct Wildcard : peg::one<'*'> {};
struct Property : Name {};
struct Key : peg::sor<peg::seq<Token<'.'>, peg::sor<Wildcard, Property>>,
                      peg::seq<Token<'['>, peg::sor<peg::seq<Wildcard, Whitespace>, Disjunction>, peg::one<']'>>> {};

struct Unary;
struct Negation : peg::seq<Token<'!'>, Unary> {};
struct Unary : peg::sor<Negation, peg::seq<Primary, peg::star<Key, Whitespace>>> {};

struct OrderTail : peg::seq<peg::one<'<', '>'>, peg::opt<peg::one<'='>>, Whitespace, Unary> {};
struct Order : peg::seq<Unary, peg::star<OrderTail>> {};
struct EqualityTail : peg::seq<peg::one<'=', '!'>, Token<'='>, Order> {};
struct Equality : peg::seq<Order, peg::star<EqualityTail>> {};
struct AndTail : peg::seq<Token<'&', '&'>, Equality> {};
struct Conjunction : peg::seq<Equality, peg::star<AndTail>> {};
struct OrTail : peg::seq<Token<'|', '|'>, Conjunction> {};
struct Disjunction : peg::seq<Conjunction, peg::star<OrTail>> {};

struct Embedded : peg::seq<Opening, Whitespace, Disjunction, peg::two<'}'>> {};
struct Verbatim : peg::plus<peg::not_at<Opening>, peg::any> {};

struct Interpolated : peg::seq<peg::star<peg::sor<Verbatim, Embedded>>, peg::eof> {};
struct Bare : peg::seq<Whitespace, Disjunction, peg::eof> {};

}  // namespace fleetc::github::rules
