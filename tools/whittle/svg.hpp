#pragma once

#include <string>
#include <string_view>

namespace whittle::cli::svg {

/// `text` may be any bytes, and stays text.
std::string text_at(int x, int y, std::string_view text, std::string_view attributes = "");
std::string rectangle(int x, int y, int width, int height, std::string_view colour);
std::string dot(int x, int y, int radius, std::string_view colour);
/// Puts the elements on a white page.
std::string document(int width, int height, std::string_view elements);

}  // namespace whittle::cli::svg
