#include <fmt/format.h>
#include <tao/pegtl.hpp>

#include <algorithm>

#include "fleetc/hostlist.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace hostlist_rules {
namespace {

namespace peg = tao::pegtl;

struct Blanks : peg::star<peg::blank> {};
struct Low : peg::plus<peg::digit> {};
struct High : peg::plus<peg::digit> {};
struct Range : peg::seq<Blanks, Low, Blanks, peg::opt<peg::one<'-'>, Blanks, High, Blanks>> {};
struct Group : peg::seq<peg::one<'['>, peg::list<Range, peg::one<','>>, peg::one<']'>> {};
struct Escaped : peg::any {};
struct InnerBlanks : peg::seq<peg::plus<peg::blank>, peg::not_at<peg::sor<peg::one<','>, peg::eof>>> {};
struct Literal : peg::sor<peg::plus<peg::not_one<'[', ']', ',', '\\', ' ', '\t'>>, InnerBlanks> {};
struct Host : peg::plus<peg::sor<Literal, Group, peg::seq<peg::one<'\\'>, Escaped>>> {};
struct Hosts : peg::seq<peg::list<peg::seq<Blanks, Host, Blanks>, peg::one<','>>, peg::eof> {};

struct Bounds {
  std::string_view low;
  std::string_view high;
};

// A piece of literal text and the range group after it. The last part of a host has no group.
struct Part {
  std::string literal;
  std::vector<Bounds> group;
};

struct ParseState {
  std::vector<std::vector<Part>> hosts;
  std::vector<Part> parts{1};
  std::vector<std::string_view> inner_blanks;
};

template <class Rule>
struct Collect : peg::nothing<Rule> {};

template <>
struct Collect<InnerBlanks> {
  template <class Input>
  static void apply(const Input& in, ParseState& parsed) {
    parsed.inner_blanks.push_back(in.string_view());
  }
};

template <class Rule>
  requires std::is_same_v<Rule, Literal> || std::is_same_v<Rule, Escaped> || std::is_same_v<Rule, Low> ||
           std::is_same_v<Rule, High> || std::is_same_v<Rule, Group> || std::is_same_v<Rule, Host>
struct Collect<Rule> {
  template <class Input>
  static void apply(const Input& in, ParseState& parsed) {
    Part& part = parsed.parts.back();
    if constexpr (std::is_same_v<Rule, Low>) {
      part.group.push_back({in.string_view(), in.string_view()});
    } else if constexpr (std::is_same_v<Rule, High>) {
      part.group.back().high = in.string_view();
    } else if constexpr (std::is_same_v<Rule, Group>) {
      parsed.parts.emplace_back();
    } else if constexpr (std::is_same_v<Rule, Host>) {
      parsed.hosts.push_back(std::exchange(parsed.parts, std::vector<Part>(1)));
    } else {
      part.literal += in.string_view();
    }
  }
};

[[noreturn]] void throw_node_limit() {
  throw LimitExceeded({}, fmt::format("the hostlist names more than {} nodes", limits::nodes));
}

std::uint64_t parse_bound(std::string_view digits) {
  constexpr std::size_t max_digits = 18;
  if (digits.size() > max_digits) throw LimitExceeded({}, "a number in a hostlist has more than 18 digits");
  return *parse_number<std::uint64_t>(digits);
}

// A runner may be named `Mac mini 2`, but Slurm reads `n[1-2] m3` as three nodes. So a space is ambiguous next to a
// word that could itself be a numbered node.
bool may_separate_names(std::string_view text, std::string_view blanks) {
  const auto offset = static_cast<std::size_t>(blanks.data() - text.data());
  const std::string_view before = text.substr(0, offset).substr(text.substr(0, offset).find_last_of(" \t,") + 1);
  const std::string_view rest = text.substr(offset + blanks.size());
  const auto is_numbered = [](std::string_view word) {
    return std::ranges::any_of(word, is_digit) && word.find_first_not_of("0123456789[]-") != std::string_view::npos;
  };
  return blanks.contains('\t') || before.ends_with(']') || is_numbered(before) ||
         is_numbered(rest.substr(0, rest.find_first_of(" \t,")));
}

std::size_t count_expansions(std::span<const Part> parts) {
  std::size_t names = 1;
  for (const Part& part : parts.first(parts.size() - 1)) {
    std::size_t numbers = 0;
    for (const Bounds& bounds : part.group) {
      numbers += parse_bound(bounds.high) - parse_bound(bounds.low) + 1;
      if (numbers > limits::nodes) throw_node_limit();
    }
    names *= numbers;
    if (names > limits::nodes) throw_node_limit();
  }
  return names;
}

class Expander {
 public:
  Expander(Hostlist& hostlist, Budget& budget) : hostlist_(hostlist), budget_(budget) {}

  void expand_parts(const std::string& before, std::span<const Part> parts) {
    const std::string stem = before + parts.front().literal;
    constexpr std::size_t bytes_copied_per_unit = 16;
    budget_.consume_work(cost::match + stem.size() / bytes_copied_per_unit);
    if (parts.size() == 1) return add_run(NameRun::parse_name(stem));
    const std::string& after = parts[1].literal;
    const bool is_last_number =
        parts.size() == 2 && std::ranges::none_of(after, is_digit) && (stem.empty() || !is_digit(stem.back()));
    for (const Bounds& bounds : parts.front().group) {
      if (is_last_number) {
        add_range(stem, bounds, after);
        continue;
      }
      for (std::uint64_t number = parse_bound(bounds.low), last = parse_bound(bounds.high); number <= last; ++number) {
        expand_parts(fmt::format("{}{:0{}}", stem, number, bounds.low.size()), parts.subspan(1));
      }
    }
  }

 private:
  // All numbers of a run have the same width, so a range such as `8-12` makes two runs.
  void add_range(const std::string& prefix, const Bounds& bounds, const std::string& suffix) {
    const std::uint64_t end = parse_bound(bounds.high) + 1;
    std::uint64_t first = parse_bound(bounds.low);
    std::uint64_t next_width_at = 1;
    for (std::uint8_t digits = 1; first < end; ++digits) {
      next_width_at *= 10;
      if (digits < bounds.low.size()) continue;
      const std::uint64_t stop = std::min(end, next_width_at);
      add_run({prefix, suffix, first, static_cast<std::uint32_t>(stop - first), digits});
      first = stop;
    }
  }

  void add_run(NameRun run) {
    const std::size_t runs = hostlist_.size();
    const std::size_t length = run.get_name_length();
    append_run(hostlist_, std::move(run));
    // The table of nodes keeps a second copy of each name.
    if (hostlist_.size() > runs) budget_.consume_work(cost::name_run + (length + length) / cost::bytes_per_unit);
  }

  Hostlist& hostlist_;
  Budget& budget_;
};

std::expected<Hostlist, std::string> parse_and_expand(std::string_view text, Budget& budget) {
  ParseState parsed;
  peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf, const char*> input(text.data(), text.size(), "");
  if (!peg::parse<Hosts, Collect>(input, parsed))
    return std::unexpected("write a name, or ranges as in `gpu_[00-07,12]`");
  if (std::ranges::any_of(parsed.inner_blanks, [text](auto blanks) { return may_separate_names(text, blanks); })) {
    return std::unexpected(R"(put a comma between names, or write `\\ ` for a blank within a name)");
  }
  std::size_t names = 0;
  for (const std::vector<Part>& parts : parsed.hosts) {
    check_depth(parts.size() - 1, {}, "range groups");
    for (const Part& part : parts) {
      for (const auto [low, high] : part.group) {
        if (parse_bound(low) > parse_bound(high))
          return std::unexpected(fmt::format("the range `{}-{}` is in descending order", low, high));
        if (high.size() > low.size() && high.front() == '0')
          return std::unexpected(fmt::format("the ends of `{}-{}` are padded to different widths", low, high));
      }
    }
    names += count_expansions(parts);
    if (names > limits::nodes) throw_node_limit();
  }
  Hostlist hostlist;
  for (const std::vector<Part>& parts : parsed.hosts) Expander(hostlist, budget).expand_parts("", parts);
  return hostlist;
}

}  // namespace
}  // namespace hostlist_rules

std::expected<Hostlist, std::string> parse_hostlist(std::string_view text, Budget& budget) {
  return hostlist_rules::parse_and_expand(text, budget);
}

}  // namespace fleetc
