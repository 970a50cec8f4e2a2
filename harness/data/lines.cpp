#include "harness/data/lines.h"

#include <fcntl.h>
#include <poll.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>

namespace faultsweep {

struct Lines::Source {
  ~Source() {
    if (descriptor > STDIN_FILENO) close(descriptor);
  }

  /// Appends the next block, or as much of it as decodes.
  void decode_into(std::string& text, const std::string& name) {
    std::array<char, 1 << 16> block;
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, block.data(), block.size()));
    if (count < 0) throw Unreadable("cannot read {}: {}", name, std::strerror(errno));
    ended = count == 0;
    if (!std::exchange(begun, true) && std::string_view(block.data(), count).starts_with("\uFEFF") &&
        ucnv_getType(from.getAlias()) != UCNV_UTF8)
      throw Unreadable("{} starts with the mark of UTF-8, but {}encoding says {}; leave that out", name, reading.prefix,
                       quote(reading.encoding));
    const std::size_t before = text.size();
    const char* source = block.data();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      std::array<char, 1 << 17> decoded;
      char* target = decoded.data();
      status = U_ZERO_ERROR;
      ucnv_convertEx(to.getAlias(), from.getAlias(), &target, decoded.end(), &source, block.data() + count,
                     pivot.begin(), &pivot_source, &pivot_target, pivot.end(), 0, static_cast<UBool>(ended), &status);
      text.append(decoded.data(), target);
    }
    // UTF-16 without a byte-order mark is valid UTF-8, with a zero in every other byte.
    const std::size_t zero = text.find('\0', before);
    undecodable = U_FAILURE(status) != 0 || zero != std::string::npos;
    text.resize(std::min(zero, text.size()));
  }

  Reading reading;
  int descriptor = STDIN_FILENO;
  icu::LocalUConverterPointer from;
  icu::LocalUConverterPointer to;
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  bool begun = false;
  bool ended = false;
  bool undecodable = false;
};

Lines::Lines(const std::filesystem::path& path, Reading reading)
    : name_(path == "-" ? "standard input" : path.string()), source_(std::make_unique<Source>()) {
  UErrorCode status = U_ZERO_ERROR;
  source_->from.adoptInstead(ucnv_open(reading.encoding.c_str(), &status));
  source_->to.adoptInstead(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0) {
    throw InputError(R"({}encoding: {} is not an encoding; try one such as "windows-1252", "GB18030" or "UTF-16")",
                     reading.prefix, quote(reading.encoding));
  }
  ucnv_setToUCallBack(source_->from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  source_->reading = std::move(reading);
  if (path != "-") source_->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (source_->descriptor < 0) throw InputError("cannot read {}: {}", name_, std::strerror(errno));
}

Lines::Lines(std::string text, std::string name) : name_(std::move(name)), text_(std::move(text)) {}
Lines::Lines(Lines&& other) noexcept = default;
Lines::~Lines() = default;

bool Lines::read_more() {
  if (source_ == nullptr) return false;
  if (source_->undecodable) {
    throw Unreadable(
        "{}, line {}: this is not {} text; save the table as CSV in UTF-8, or name its encoding in {}encoding, such "
        R"(as "windows-1252", "GB18030" or "UTF-16")",
        name_, number_ + 1, source_->reading.encoding, source_->reading.prefix);
  }
  if (source_->ended) return false;
  if (!holding_) text_.erase(0, std::exchange(next_, 0));
  source_->decode_into(text_, name_);
  return true;
}

std::optional<std::string_view> Lines::next() {
  if (holding_ && next_ > 4 * kLongestRow) return std::nullopt;
  std::size_t length = 0;
  do {
    if (next_ < text_.size() && std::exchange(after_return_, false) && text_[next_] == '\n') ++next_;
    // This stops at a zero too, which only the end of the text is.
    length += std::strcspn(text_.c_str() + next_ + length, "\r\n");
    if (length >= kLongestRow)
      throw Unreadable("{}, line {}: the row is over the limit of {} MiB", name_, number_ + 1, kLongestRow >> 20);
  } while (next_ + length == text_.size() && read_more());
  if (next_ == text_.size()) return std::nullopt;

  std::string_view line(text_.data() + next_, length);
  after_return_ = text_[next_ + length] == '\r';
  next_ = std::min(text_.size(), next_ + length + 1);
  if (++number_ == 1 && line.starts_with("\uFEFF")) line.remove_prefix(3);
  return line;
}

bool Lines::would_wait() {
  while (source_ != nullptr && !source_->ended && !source_->undecodable && text_.size() - next_ < kLongestRow) {
    const char* start = text_.c_str() + next_ + std::strspn(text_.c_str() + next_, "\r\n");
    if (start[std::strcspn(start, "\r\n")] != '\0') break;
    pollfd input{source_->descriptor, POLLIN, 0};
    if (poll(&input, 1, 0) == 0) return true;
    read_more();
  }
  return false;
}

void Lines::rewind(Index skipped) {
  next_ = 0;
  number_ = 0;
  after_return_ = false;
  while (number_ < skipped && next()) continue;
}

}  // namespace faultsweep
