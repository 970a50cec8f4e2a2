#include "harness/data/times.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>

#include "harness/data/numbers.h"

namespace faultsweep {
namespace {

/// Takes a cell apart from the left.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  bool done() const { return text_.empty(); }
  bool skip(std::string_view word) { return text_.starts_with(word) && (text_.remove_prefix(word.size()), true); }
  bool skip_any(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return skip(word); });
  }
  /// Up to `most` digits, or −1 if there are none.
  int digits(int most) {
    int value = -1;
    for (; most > 0 && !done() && text_[0] >= '0' && text_[0] <= '9'; --most, text_.remove_prefix(1))
      value = 10 * std::max(value, 0) + (text_[0] - '0');
    return value;
  }

  /// An English month's name, whole or in three letters, as its number, or −1.
  int month() {
    constexpr std::array<std::string_view, 12> kNames = {"january",   "february", "march",    "april",
                                                         "may",       "june",     "july",     "august",
                                                         "september", "october",  "november", "december"};
    const auto* found =
        std::ranges::find_if(kNames, [&](std::string_view name) { return skip_any({name, name.substr(0, 3)}); });
    return found == kNames.end() ? -1 : static_cast<int>(found - kNames.begin()) + 1;
  }

 private:
  std::string_view text_;
};

/// Seconds since midnight in UTC.
std::optional<double> clock_time(Scanner& cell) {
  const bool morning = cell.skip("上午");
  const bool afternoon = cell.skip("下午");
  cell.skip(" ");
  int hours = cell.digits(2);
  const int minutes = cell.skip_any({":", "时"}) ? cell.digits(2) : -1;
  double seconds = cell.skip_any({":", "分"}) && !cell.done() ? cell.digits(2) : 0;
  if (hours < 0 || hours > 24 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) return std::nullopt;
  if (cell.skip_any({".", ","})) {
    double place = 1;
    for (int digit = cell.digits(1); digit >= 0; digit = cell.digits(1)) seconds += digit * (place /= 10);
  }
  cell.skip_any({" ", "秒"});
  if (morning || cell.skip("am")) hours %= 12;
  if (afternoon || cell.skip("pm")) hours = hours % 12 + 12;
  if (const int ahead = cell.skip("+") ? 1 : cell.skip("-") ? -1 : 0; ahead != 0) {
    seconds -= ahead * 3600 * cell.digits(2);
    cell.skip(":");
    seconds -= ahead * 60 * std::max(0, cell.digits(2));
  }
  cell.skip_any({"z", "utc"});
  return 3600 * hours + 60 * minutes + seconds;
}

std::optional<double> moment(std::string_view text, bool day_first) {
  const std::string plain = comparable(text);
  Scanner cell(plain);
  std::array<int, 3> fields{};
  for (int i = 0; i < 3; ++i) {
    if (i > 0 && !cell.skip_any({"-", "/", ".", "年", "月", ", ", " "})) return std::nullopt;
    fields[i] = cell.digits(4);
    if (fields[i] < 0 && i < 2) {
      fields[i] = cell.month();
      day_first = i == 1;
    }
    if (fields[i] < 0) return std::nullopt;
  }
  if (fields[0] < 100) fields = {fields[2], fields[day_first ? 1 : 0], fields[day_first ? 0 : 1]};
  if (fields[0] < 1000 || fields[1] > 12 || fields[2] > 31)
    return std::nullopt;  // A short year could be any of the three.
  const auto date = std::chrono::year(fields[0]) / fields[1] / fields[2];
  cell.skip("日");
  cell.skip_any({"t", " ", ", "});
  const auto time = cell.done() ? 0 : clock_time(cell);
  if (!date.ok() || !time || !cell.done()) return std::nullopt;
  return 86400.0 * std::chrono::sys_days(date).time_since_epoch().count() + *time;
}

std::vector<Index> order_of(const std::vector<double>& times) {
  std::vector<Index> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index row) { return times[row]; });
  return order;
}

}  // namespace

std::vector<double> read_times(const Table& table, Index column, const Reading& reading) {
  const auto readable = [&](bool day_first) {
    std::vector<double> times;
    for (Index row = 0; row < table.rows(); ++row) {
      const auto time = moment(table.cell(row, column), day_first);
      if (!time) break;
      times.push_back(*time);
    }
    return times;
  };
  constexpr const char* kAdvice = "data.order needs numbers, or dates such as 2024-03-31 15:04:05";
  const std::vector<double> day_first = readable(true);
  const std::vector<double> month_first = readable(false);
  const std::vector<double>& longer = day_first.size() >= month_first.size() ? day_first : month_first;
  if (longer.empty()) {
    Reading own = reading;
    return read_numbers(table, {&column, 1}, own, kAdvice);
  }
  if (const Index bad = std::ssize(longer); bad < table.rows())
    throw InputError("{}: {} is not a date like those before it; {}", table.place(bad, column),
                     quote(table.cell(bad, column)), kAdvice);
  if (day_first.size() == month_first.size() && order_of(day_first) != order_of(month_first)) {
    const Index row = std::ranges::mismatch(day_first, month_first).in1 - day_first.begin();
    throw InputError("{}: {} may put the day or the month first; write the year first, as in 2024-03-31",
                     table.place(row, column), quote(table.cell(row, column)));
  }
  return longer;
}

}  // namespace faultsweep
