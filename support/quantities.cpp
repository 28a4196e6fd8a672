#include "fleetc/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <numeric>
#include <utility>

#include "fleetc/limits.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Counts as an overflow, because it cannot be negated.
constexpr Count min_count = std::numeric_limits<Count>::min();

[[noreturn]] void throw_overflow() { throw LimitExceeded({}, "a sum or product is too large to compute exactly"); }

template <class Enum, std::size_t Size>
std::optional<Enum> parse_enum(const std::array<std::string_view, Size>& names, std::string_view label) {
  for (std::size_t i = 0; i < Size; ++i) {
    if (equals_ignoring_case(names[i], label)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace

Count add_checked(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum == min_count) throw_overflow();
  return sum;
}

Count multiply_checked(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product == min_count) throw_overflow();
  return product;
}

Fraction::Fraction(Count numerator, Count denominator) : numerator_(numerator), denominator_(denominator) {
  if (denominator == 1) return;
  const Count divisor = std::gcd(numerator, denominator);
  numerator_ /= divisor;
  denominator_ /= divisor;
}

Count Fraction::floor() const {
  if (is_integer()) return numerator_;
  return numerator_ / denominator_ - (numerator_ < 0 ? 1 : 0);
}

Fraction operator+(Fraction a, Fraction b) {
  if (a.denominator_ == b.denominator_) return {add_checked(a.numerator_, b.numerator_), a.denominator_};
  const Count divisor = std::gcd(a.denominator_, b.denominator_);
  return {add_checked(multiply_checked(a.numerator_, b.denominator_ / divisor),
                      multiply_checked(b.numerator_, a.denominator_ / divisor)),
          multiply_checked(a.denominator_ / divisor, b.denominator_)};
}

Fraction operator*(Fraction a, Fraction b) {
  return {multiply_checked(a.numerator_, b.numerator_), multiply_checked(a.denominator_, b.denominator_)};
}

std::strong_ordering operator<=>(Fraction a, Fraction b) {
  __extension__ using Wide = __int128;
  return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
}

std::optional<Date> Date::parse_iso(std::string_view text) {
  constexpr std::string_view date_format = "0000-00-00";
  const auto matches_format = [](char c, char expected) { return expected == '-' ? c == '-' : is_digit(c); };
  if (!std::ranges::equal(text, date_format, matches_format)) return std::nullopt;
  const Date date{*parse_number<int>(text.substr(0, 4)), *parse_number<unsigned>(text.substr(5, 2)),
                  *parse_number<unsigned>(text.substr(8))};
  const auto day = std::chrono::year(date.year) / std::chrono::month(date.month) / std::chrono::day(date.day);
  return day.ok() ? std::optional(date) : std::nullopt;
}

std::string to_string(Fraction fraction) {
  if (fraction.is_integer()) return fmt::to_string(fraction.get_numerator());
  return fmt::format("{}/{}", fraction.get_numerator(), fraction.get_denominator());
}

std::string to_string(Memory memory) {
  constexpr Count mib_per_gib = 1024;
  if (memory.mib % mib_per_gib == 0) return format_with_separators(memory.mib / mib_per_gib) + "GiB";
  return format_with_separators(memory.mib) + "MiB";
}

std::string to_string(GpuMemory memory) { return fmt::format("{:g}GB", memory.gb.to_double()); }

std::string to_string(Date date) { return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day); }

std::string_view to_string(Arch arch) { return arch_names.at(std::to_underlying(arch)); }

std::string_view to_string(Os os) { return os_names.at(std::to_underlying(os)); }

std::string format_rounded(Memory memory) {
  const Count tenths = memory.mib * 10 / 1024;
  if (tenths < 10) return fmt::format("{} MiB", memory.mib);
  if (tenths < 100 && tenths % 10 != 0) return fmt::format("{}.{} GiB", tenths / 10, tenths % 10);
  return fmt::to_string(tenths / 10) + " GiB";
}

std::string format_with_separators(Count count) {
  std::string digits = fmt::to_string(count);
  if (count < 10'000) return digits;
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, '_');
  return digits;
}

std::string format_gpus(Fraction gpus) { return to_string(gpus) + (gpus > 0 && gpus <= 1 ? " GPU" : " GPUs"); }

std::string format_cpus(Fraction cpus) { return fmt::format("{} CPU{}", cpus.to_double(), cpus == 1 ? "" : "s"); }

std::optional<Arch> parse_arch(std::string_view label) { return parse_enum<Arch>(arch_names, label); }

std::optional<Os> parse_os(std::string_view label) { return parse_enum<Os>(os_names, label); }

bool can_refer_to(Arch named_arch, Arch actual) {
  return named_arch == actual || (named_arch == Arch::X86 && actual == Arch::X64) ||
         (named_arch == Arch::Arm && actual == Arch::Arm64);
}

}  // namespace fleetc
