// Users' text, made to stay text. Control characters become spaces.
#pragma once

#include <string>

namespace faultsweep {

/// For HTML and SVG, in an element or an attribute.
std::string html_text(std::string_view text);
std::string markdown_text(std::string_view text);
std::string latex_text(std::string_view text);

/// In Latin letters, of which a Chinese character takes two.
std::size_t display_width(std::string_view text);
/// With its middle left out if it is wider than `most`.
std::string shortened(std::string_view text, std::size_t most);

}  // namespace faultsweep
