#include "compiler/model/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct TimeUnit {
  char letter;
  Seconds duration;
};
constexpr std::array<TimeUnit, 4> time_units = {
    {{'d', std::chrono::days(1)}, {'h', std::chrono::hours(1)}, {'m', std::chrono::minutes(1)}, {'s', Seconds(1)}}};

// Removes a separator and two digits from the text, as in `:59`.
std::optional<int> take_two_digits(std::string_view& text, char separator, int maximum) {
  if (text.size() < 3 || text[0] != separator || !is_digit(text[1]) || !is_digit(text[2])) return std::nullopt;
  const int number = (text[1] - '0') * 10 + (text[2] - '0');
  text.remove_prefix(3);
  return number <= maximum ? std::optional(number) : std::nullopt;
}

std::optional<Seconds> take_hours_and_minutes(std::string_view& text, char separator) {
  const std::optional<int> hours = take_two_digits(text, separator, 23);
  const std::optional<int> minutes = take_two_digits(text, ':', 59);
  if (!hours || !minutes) return std::nullopt;
  return std::chrono::hours(*hours) + std::chrono::minutes(*minutes);
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
  const std::string_view day = text.substr(0, std::string_view("YYYY-MM-DD").size());
  text.remove_prefix(day.size());
  const std::optional<Date> date = Date::parse_iso(day);
  const std::optional<Seconds> clock = take_hours_and_minutes(text, text.starts_with(' ') ? ' ' : 'T');
  const std::optional<int> seconds = take_two_digits(text, ':', 60);
  if (!date || !clock || !seconds) return std::nullopt;
  if (text.starts_with('.')) text.remove_prefix(std::min(text.find_first_not_of("0123456789", 1), text.size()));
  const Time local = to_sys_days(*date) + *clock + Seconds(*seconds);
  if (text == "Z") return local;
  const bool is_ahead = text.starts_with('+');
  const std::optional<Seconds> offset = take_hours_and_minutes(text, is_ahead ? '+' : '-');
  if (!offset || !text.empty()) return std::nullopt;
  return is_ahead ? local - *offset : local + *offset;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  if (text == "0") return Seconds(0);
  std::optional<Seconds> sum;
  for (const TimeUnit& unit : time_units) {
    std::string_view rest = text;
    const auto number = take_number<std::uint32_t>(rest);
    if (!number || !rest.starts_with(unit.letter)) continue;
    sum = sum.value_or(Seconds(0)) + unit.duration * *number;
    text = trim_whitespace(rest.substr(1));
  }
  return text.empty() ? sum : std::nullopt;
}

std::chrono::sys_days to_sys_days(Date date) {
  return std::chrono::year(date.year) / std::chrono::month(date.month) / std::chrono::day(date.day);
}

Date get_date(Time time) {
  const std::chrono::year_month_day day(std::chrono::floor<std::chrono::days>(time));
  return {static_cast<int>(day.year()), static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day())};
}

std::string to_string(Time time) {
  const std::chrono::hh_mm_ss clock(time - std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{}T{:02}:{:02}:{:02}Z", to_string(get_date(time)), clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

std::string to_string(Seconds duration) {
  for (std::size_t i = 0; i + 1 < time_units.size(); ++i) {
    const TimeUnit& large = time_units.at(i);
    const TimeUnit& small = time_units.at(i + 1);
    if (duration < large.duration) continue;
    const auto rest = duration % large.duration / small.duration;
    return fmt::format("{}{}", duration / large.duration, large.letter) +
           (rest == 0 ? "" : fmt::format(" {}{}", rest, small.letter));
  }
  return fmt::format("{}s", duration.count());
}

}  // namespace fleetc
