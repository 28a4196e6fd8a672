// Locale-independent number parsing. `format` is the base or `std::chars_format` that `std::from_chars` takes.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace fleetc {

// Removes the number at the start of `text` and returns it. Leaves `text` unchanged if there is none or `T` overflows.
template <class T>
std::optional<T> take_number(std::string_view& text, auto... format) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format...);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

// Returns nothing unless the whole of `text` is one number.
template <class T>
std::optional<T> parse_number(std::string_view text, auto... format) {
  const std::optional<T> number = take_number<T>(text, format...);
  return text.empty() ? number : std::nullopt;
}

}  // namespace fleetc
