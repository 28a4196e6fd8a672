// The PEGTL grammar of fleet files.
//
// Actions are never undone, so a rule that has opened a node must succeed: on invalid input, `RecordError` reports the
// error and `Skip` consumes the text. Alternatives are chosen by lookahead, in which no action runs.
#pragma once

#include <tao/pegtl.hpp>

#include "grammar/syntax_errors.h"
#include "grammar/syntax_tree.h"

namespace fleetc::rules {

namespace peg = tao::pegtl;
using peg::at, peg::not_at, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star;

template <SyntaxKind Kind>
struct Open : peg::success {};
struct Close : peg::success {};
template <Expected What>
struct RecordError : peg::success {};
template <SyntaxKind Kind, class... Rules>
struct Node : seq<Open<Kind>, Rules..., Close> {};
template <class Rule>
struct Token : Rule {};
template <SyntaxKind Kind, class Rule>
struct Leaf : Rule {};

template <RecoveryPoint Where>
struct Skip {
  using rule_t = Skip;
  using subs_t = peg::empty_list;

  template <class Input>
  static bool match(Input& in) {
    in.bump(get_recovery_length({in.current(), in.size()}, Where));
    return true;
  }
};
template <Expected What, RecoveryPoint Where>
struct Recover : seq<RecordError<What>, Token<Skip<Where>>> {};

struct Blanks : star<peg::blank> {};
struct LineEnd : sor<peg::eol, peg::eof> {};
struct Comment : seq<one<'#'>, star<peg::not_one<'\r', '\n'>>> {};
struct Trivia : star<sor<peg::blank, peg::eol, Comment>> {};

struct NameCharacter : sor<peg::alnum, one<'_', '-'>> {};
struct Name : plus<NameCharacter> {};
struct SingleQuoted : seq<one<'\''>, star<peg::not_one<'\'', '\r', '\n'>>, one<'\''>> {};
// Only delimits `${expression}`, so that lookahead needs no recursion. expression_rules.h parses the content.
struct Reference : seq<peg::string<'$', '{'>,
                       star<sor<peg::not_one<'{', '}', '$', '"', '\'', '\r', '\n'>, SingleQuoted>>, one<'}'>> {};
// Excludes the non-ASCII spaces, dashes and quotes that word processors insert.
struct NonAsciiLetter : peg::utf8::ranges<0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x167F, 0x1E00, 0x1FFF, 0x3041, 0xD7A3> {};
struct WordCharacter : sor<peg::alnum, one<'_', '-', '.', ':', '/', '*', '?', '+', '@'>, NonAsciiLetter> {};
struct Group : seq<one<'['>, star<sor<peg::digit, one<'-', ','>, peg::blank, Reference>>, one<']'>> {};
struct WordPattern : seq<sor<WordCharacter, Reference>, star<sor<WordCharacter, Reference, Group>>> {};
struct Escape : seq<one<'\\'>, one<'"', '\\', '$'>> {};
struct StringPart : sor<peg::not_one<'"', '\\', '$', '\r', '\n'>, Escape, Reference, seq<one<'$'>, not_at<one<'{'>>>> {
};
struct StringPattern : seq<one<'"'>, star<StringPart>, one<'"'>> {};
struct TextPattern : sor<WordPattern, StringPattern> {};

// A word that is directly followed by `#`, `[` or `$` is invalid, so no prefix of it matches.
struct Word : Leaf<SyntaxKind::Word, seq<WordPattern, not_at<one<'#', '[', '$'>>>> {};
struct Text : sor<Word, Leaf<SyntaxKind::String, StringPattern>> {};
struct NameWord : Leaf<SyntaxKind::Word, seq<Name, not_at<WordCharacter>>> {};
template <char... Letters>
struct Keyword : seq<peg::string<Letters...>, not_at<sor<WordCharacter, one<'$'>>>> {};
struct ImportKeyword : Keyword<'i', 'm', 'p', 'o', 'r', 't'> {};
struct LetKeyword : Keyword<'l', 'e', 't'> {};
struct ForKeyword : Keyword<'f', 'o', 'r'> {};
struct IfKeyword : Keyword<'i', 'f'> {};
struct ElseKeyword : Keyword<'e', 'l', 's', 'e'> {};
struct ModuleKeyword : Keyword<'m', 'o', 'd', 'u', 'l', 'e'> {};
struct UseKeyword : Keyword<'u', 's', 'e'> {};
struct InKeyword : Keyword<'i', 'n'> {};

struct AtLineStart : peg::success {
  template <class Input>
  static bool match(Input& in) {
    return in.current() == in.begin() || in.current()[-1] == '\n';
  }
};

// These detect an unclosed bracket by the start of the next field or statement. An indented `machine m` does not count
// as a statement, since it is more likely a field without its `=`.
struct FieldAhead : at<TextPattern, Blanks, opt<one<'+'>>, one<'='>> {};
struct StatementAhead
    : at<sor<seq<LetKeyword, Blanks, FieldAhead>, seq<ForKeyword, Blanks, Name, Blanks, sor<one<','>, InKeyword>>,
             seq<ModuleKeyword, Blanks, Name, Blanks, one<'('>>,
             seq<peg::alpha, Name, plus<peg::blank>, TextPattern, Blanks, one<'{'>>,
             seq<AtLineStart, peg::alpha, Name, plus<peg::blank>, TextPattern, Blanks, sor<LineEnd, one<'#'>>>>> {};

struct Value;
template <char Closer>
struct ItemEnd : seq<Blanks, at<sor<one<',', '#', '}', Closer>, LineEnd>>> {};
struct Separator : seq<Trivia, opt<Token<one<','>>, Trivia>> {};
template <char Closer, Expected What>
struct Closing : sor<Token<one<Closer>>, RecordError<What>> {};

struct ListItem : sor<seq<Value, sor<ItemEnd<']'>, Recover<Expected::Separator, RecoveryPoint::Item>>>,
                      Recover<Expected::Value, RecoveryPoint::Item>> {};
// If a `]` follows within 500 characters, text such as `runner=big` is an unquoted item and not a field.
struct ListEndAhead : seq<peg::rep_opt<500, sor<Reference, peg::not_one<'[', ']', '{', '}'>>>, one<']'>> {};
struct ListStop : sor<one<']', '}'>, peg::eof, seq<FieldAhead, not_at<ListEndAhead>>, StatementAhead> {};
struct List : seq<at<one<'['>>, Node<SyntaxKind::List, Token<one<'['>>, Trivia,
                                     star<not_at<ListStop>, ListItem, Separator>, Closing<']', Expected::ListEnd>>> {};

struct NextLineValue
    : seq<at<Trivia, not_at<sor<FieldAhead, StatementAhead>>, sor<one<'[', '{'>, TextPattern>>, Trivia, Value> {};
template <RecoveryPoint Where, class AfterValue, class Operator = Token<one<'='>>>
struct Assignment : sor<seq<Blanks, Operator, Blanks,
                            sor<seq<sor<Value, NextLineValue>, AfterValue>, Recover<Expected::Value, Where>>>,
                        Recover<Expected::Equals, Where>> {};
struct AppendOperator : peg::string<'+', '='> {};
struct FieldOperator : Token<sor<one<'='>, AppendOperator>> {};
struct FieldEnd : sor<ItemEnd<'}'>, Recover<Expected::Separator, RecoveryPoint::Field>> {};
struct Field : Node<SyntaxKind::Field,
                    sor<seq<not_at<one<'/'>>, Text, Assignment<RecoveryPoint::Field, FieldEnd, FieldOperator>>,
                        Recover<Expected::FieldName, RecoveryPoint::Field>>> {};
struct FieldsStop : sor<one<'}'>, peg::eof, StatementAhead> {};
struct Fields : seq<at<one<'{'>>, Node<SyntaxKind::Fields, Token<one<'{'>>, Trivia,
                                       star<not_at<FieldsStop>, Field, Separator>, Closing<'}', Expected::BlockEnd>>> {
};
struct Value : sor<Text, List, Fields> {};

struct StatementEnd : sor<seq<Blanks, at<sor<LineEnd, one<'#', '}'>, seq<WordPattern, plus<peg::blank>, TextPattern>>>>,
                          Recover<Expected::StatementEnd, RecoveryPoint::Statement>> {};
struct Import : seq<at<ImportKeyword>,
                    Node<SyntaxKind::Import, Token<ImportKeyword>, Blanks,
                         sor<seq<Text, StatementEnd>, Recover<Expected::FileName, RecoveryPoint::Statement>>>> {};
struct Let : seq<at<LetKeyword>, Node<SyntaxKind::Let, Token<LetKeyword>, Blanks,
                                      sor<seq<NameWord, Assignment<RecoveryPoint::Statement, StatementEnd>>,
                                          Recover<Expected::VariableName, RecoveryPoint::Statement>>>> {};

struct NextLineFields : seq<at<Trivia, one<'{'>>, Trivia, RecordError<Expected::BraceOnSameLine>, Fields> {};
template <class Rule, Expected What>
struct OrRecover : sor<Rule, Recover<What, RecoveryPoint::Statement>> {};
struct NameAndFields : seq<Text, Blanks, sor<Fields, NextLineFields, StatementEnd>> {};
struct Declaration
    : seq<not_at<one<'/'>>, at<Word>,
          Node<SyntaxKind::Declaration, Word, Blanks, OrRecover<NameAndFields, Expected::DeclarationName>>> {};
struct Use : seq<at<UseKeyword>,
                 Node<SyntaxKind::Use, Token<UseKeyword>, Blanks, OrRecover<NameAndFields, Expected::ModuleName>>> {};
struct FieldsWithoutBlock : seq<FieldAhead, RecordError<Expected::BlockStart>,
                                plus<FieldAhead, Token<Skip<RecoveryPoint::Field>>, Separator>, opt<Token<one<'}'>>>> {
};

struct Loop;
struct If;
struct StrayElse : seq<at<ElseKeyword>, Recover<Expected::IfBeforeElse, RecoveryPoint::Statement>> {};
struct InnerStatement : sor<Let, Loop, FieldsWithoutBlock, If, StrayElse, Use, Declaration,
                            Recover<Expected::Statement, RecoveryPoint::Statement>> {};
struct Misplaced : seq<at<sor<ModuleKeyword, ImportKeyword>>, Recover<Expected::TopLevel, RecoveryPoint::Statement>> {};
struct Body : seq<at<Trivia, one<'{'>>, Trivia,
                  Node<SyntaxKind::Body, Token<one<'{'>>, Trivia,
                       star<not_at<sor<one<'}'>, peg::eof>>, sor<Misplaced, InnerStatement>, Trivia>,
                       Closing<'}', Expected::BlockEnd>>> {};
struct Names : seq<at<NameWord>, Node<SyntaxKind::Names, NameWord, star<Blanks, one<','>, Blanks, NameWord>>> {};
struct LoopItems : seq<Value, OrRecover<Body, Expected::LoopBody>> {};
struct LoopIn : seq<Blanks, Token<InKeyword>, Blanks, OrRecover<LoopItems, Expected::Value>> {};
struct Loop
    : seq<at<ForKeyword>, Node<SyntaxKind::Loop, Token<ForKeyword>, Blanks,
                               OrRecover<seq<Names, OrRecover<LoopIn, Expected::In>>, Expected::VariableName>>> {};

struct Branch : seq<Token<IfKeyword>, Blanks,
                    OrRecover<seq<not_at<one<'{'>>, Value, OrRecover<Body, Expected::IfBody>>, Expected::Condition>> {};
template <class Next>
struct Else : seq<at<Trivia, ElseKeyword, Blanks, Next>, Trivia, Token<ElseKeyword>, Blanks> {};
struct If : seq<at<IfKeyword>, Node<SyntaxKind::If, Branch, star<Else<IfKeyword>, Branch>,
                                    opt<Else<peg::success>, OrRecover<Body, Expected::IfBody>>>> {};

struct ParameterEnd
    : sor<ItemEnd<')'>, at<Blanks, one<'{'>>, Recover<Expected::ParameterEnd, RecoveryPoint::Parameter>> {};
struct Parameter
    : seq<at<NameWord>,
          Node<SyntaxKind::Parameter, NameWord,
               sor<seq<at<Blanks, one<'='>>, Assignment<RecoveryPoint::Parameter, ParameterEnd>>, ParameterEnd>>> {};
struct Parameters
    : seq<at<one<'('>>, Node<SyntaxKind::Parameters, Token<one<'('>>, Trivia,
                             star<not_at<sor<one<')', '{', '}'>, peg::eof, StatementAhead>>,
                                  sor<Parameter, Recover<Expected::VariableName, RecoveryPoint::Parameter>>, Separator>,
                             Closing<')', Expected::ParametersEnd>>> {};
struct ModuleTail
    : seq<Blanks, OrRecover<seq<Parameters, OrRecover<Body, Expected::ModuleBody>>, Expected::Parameters>> {};
struct Module : seq<at<ModuleKeyword>, not_at<FieldAhead>,
                    Node<SyntaxKind::Module, Token<ModuleKeyword>, Blanks,
                         OrRecover<seq<NameWord, ModuleTail>, Expected::VariableName>>> {};

struct File : seq<Trivia, star<not_at<peg::eof>, sor<Import, Module, InnerStatement>, Trivia>> {};

}  // namespace fleetc::rules
