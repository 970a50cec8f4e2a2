#include "models/text/words.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace faultsweep {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

void must(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw std::runtime_error(std::string("ICU failed: ") + u_errorName(status));
}

icu::StringPiece piece_of(std::string_view text) { return {text.data(), static_cast<int>(text.size())}; }

void add_run(std::string_view run, std::vector<std::string>& words) {
  if (is_ascii(run)) {
    if (!run.empty()) words.emplace_back(run);
    return;
  }
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  must(status);
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(piece_of(run));
  breaks->setText(text);
  for (int begin = breaks->first(), end = breaks->next(); end != icu::BreakIterator::DONE;
       begin = end, end = breaks->next()) {
    text.tempSubStringBetween(begin, end).toUTF8String(words.emplace_back());
  }
}

}  // namespace

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

bool look_alike(std::string_view a, std::string_view b) {
  const auto first = icu::UnicodeString::fromUTF8(piece_of(a));
  const auto second = icu::UnicodeString::fromUTF8(piece_of(b));
  UErrorCode status = U_ZERO_ERROR;
  const int order = unorm_compare(first.getBuffer(), first.length(), second.getBuffer(), second.length(), 0, &status);
  must(status);
  return order == 0;
}

std::string folded(std::string_view text) {
  std::string result;
  if (is_ascii(text)) {
    result = text;
    for (char& letter : result)
      letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return result;
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  must(status);
  folder->normalize(icu::UnicodeString::fromUTF8(piece_of(text)), status).toUTF8String(result);
  must(status);
  return result;
}

// Punctuation is split at first, because ICU's own breaks keep "derailed.crew" whole.
std::vector<std::string> words_of(std::string_view text) {
  const std::string plain = folded(text);
  const int length = static_cast<int>(plain.size());
  std::vector<std::string> words;
  int run = 0;
  for (int next = 0; next < length;) {
    const int here = next;
    UChar32 character = 0;
    U8_NEXT_UNSAFE(plain, next, character);
    if ((U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0) continue;
    add_run(std::string_view(plain).substr(run, here - run), words);
    run = next;
  }
  add_run(std::string_view(plain).substr(run), words);
  return words;
}

}  // namespace faultsweep
