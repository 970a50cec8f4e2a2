#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faultsweep {

bool is_utf8(std::string_view text);

/// Whether they differ at most in how their accents are encoded, which no reader can see.
bool look_alike(std::string_view a, std::string_view b);

/// UTF-8 text without differences of case or of form, such as full-width letters and combining accents.
std::string folded(std::string_view text);

/// The folded words of a statement: runs of letters and digits, which ICU breaks further in scripts without spaces.
std::vector<std::string> words_of(std::string_view text);

}  // namespace faultsweep
