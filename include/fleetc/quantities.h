// The value types of a fleet. Arithmetic is checked: an overflow throws LimitExceeded.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fleetc {

using Count = std::int64_t;

Count add_checked(Count a, Count b);
Count multiply_checked(Count a, Count b);

// Always in lowest terms.
class Fraction {
 public:
  Fraction(Count integer = 0) : numerator_(integer) {}
  // `denominator` must be positive.
  Fraction(Count numerator, Count denominator);

  Count get_numerator() const { return numerator_; }
  Count get_denominator() const { return denominator_; }
  bool is_integer() const { return denominator_ == 1; }
  Count floor() const;
  Count ceil() const { return floor() + (is_integer() ? 0 : 1); }
  double to_double() const { return static_cast<double>(numerator_) / static_cast<double>(denominator_); }

  friend Fraction operator+(Fraction a, Fraction b);
  friend Fraction operator-(Fraction a, Fraction b) { return a + b * -1; }
  friend Fraction operator*(Fraction a, Fraction b);
  // `b` must be positive.
  friend Fraction operator/(Fraction a, Fraction b) { return a * Fraction(b.denominator_, b.numerator_); }
  Fraction& operator+=(Fraction other) { return *this = *this + other; }
  friend bool operator==(Fraction a, Fraction b) = default;
  friend std::strong_ordering operator<=>(Fraction a, Fraction b);

 private:
  Count numerator_;
  Count denominator_ = 1;
};

struct Memory {
  Count mib = 0;

  auto operator<=>(const Memory&) const = default;
};

// The vendor's figure, which is decimal for some products and binary for others. It is never converted to bytes.
struct GpuMemory {
  Fraction gb;

  auto operator<=>(const GpuMemory&) const = default;
};

struct Date {
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;

  // Accepts only a valid calendar date in the format `YYYY-MM-DD`.
  static std::optional<Date> parse_iso(std::string_view text);
  auto operator<=>(const Date&) const = default;
};

enum class Arch : std::uint8_t { X64, Arm64, Arm, X86 };
enum class Os : std::uint8_t { Linux, Windows, Macos };
// The spellings in fleet files and default labels, in enumerator order.
inline constexpr std::array<std::string_view, 4> arch_names = {"x64", "arm64", "arm", "x86"};
inline constexpr std::array<std::string_view, 3> os_names = {"linux", "windows", "macos"};

// These use the syntax of fleet files.
std::string to_string(Fraction fraction);
std::string to_string(Memory memory);
std::string to_string(GpuMemory memory);
std::string to_string(Date date);
std::string_view to_string(Arch arch);
std::string_view to_string(Os os);
// Rounds `memory` down for display: "61 GiB", "1.9 GiB", "491 MiB".
std::string format_rounded(Memory memory);
// Adds digit separators, as in `3_095_781`, if `count` is at least 10,000.
std::string format_with_separators(Count count);
// "1 GPU", "1/2 GPU", "8 GPUs".
std::string format_gpus(Fraction gpus);
std::string format_cpus(Fraction cpus);

// The architecture or OS that a default label names, in any letter case.
std::optional<Arch> parse_arch(std::string_view label);
std::optional<Os> parse_os(std::string_view label);
// Whether `named_arch` equals `actual` or is a common name for it: `x86` for x64, `arm` for arm64.
bool can_refer_to(Arch named_arch, Arch actual);

}  // namespace fleetc
