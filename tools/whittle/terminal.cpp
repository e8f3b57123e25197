#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "image/diagnostics.hpp"
#include "support/file.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

bool error_is_terminal() { return ::isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"; }

std::string painted(std::string_view text, std::string_view style) {
  static const bool in_colour = error_is_terminal() && environment("NO_COLOR").empty();
  return in_colour ? concat("\033[", style, "m", text, "\033[0m") : std::string(text);
}

std::string paint_line(std::string_view line) {
  if (trim(line) == "^") return painted(line, "1;32");
  const std::optional<Diagnostic> heading = image::parse_heading(line);
  if (!heading) return std::string(line);
  const size_t message = line.rfind(heading->message);
  const std::string_view style = heading->severity == Severity::error ? "1;31" : "1;35";
  return painted(line.substr(0, message), style) + painted(line.substr(message), "1");
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

std::string to_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

void print_json(const Json& value) { print(to_text(value)); }

void print_error(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

void print_log(std::string_view log, const std::vector<std::string>& hints) {
  std::string text;
  for (const std::string_view line : split(trim(log), '\n')) text += paint_line(line) + "\n";
  for (const std::string& hint : hints) text += concat(painted("hint:", "1;36"), " ", hint, "\n");
  print_error(text);
}

void write_result(const std::string& path, std::string_view bytes) {
  if (path == "-") {
    print(bytes);
  } else {
    write_output(path, bytes);
  }
}

std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

std::string milliseconds(double seconds) { return fixed(seconds * 1e3, seconds < 1e-3 ? 4 : 1) + " ms"; }

std::string table(const std::vector<std::vector<std::string>>& rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += concat(i < text_columns ? row[i] + padding : padding + row[i], "  ");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Request with_standard_input(Request request) {
  if (request.file != "-") return request;
  request.file = "stdin.cu";
  std::array<char, 65536> block{};
  while (request.source.size() <= kMaxSourceBytes && std::feof(stdin) == 0) {
    request.source.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
    if (std::ferror(stdin) != 0) throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  }
  if (request.source.empty()) throw Error(ErrorKind::usage, "standard input is empty");
  return request;
}

void require_other_file(const Request& request, const std::string& output) {
  const std::optional<FileStamp> existing = stamp_of(output);
  if (request.source.empty() && existing && existing == stamp_of(request.file)) {
    throw Error(ErrorKind::usage, concat("the output '", output, "' is the source itself"));
  }
}

void ProgressBar::begin_step(std::string_view label) {
  constexpr size_t kWidth = 24;
  const size_t filled = std::min(kWidth * done_++ / steps_, kWidth);
  if (!error_is_terminal()) return;
  print_error(concat("\r\033[K[", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ", done_, "/", steps_,
                     " ", label.substr(0, 40)));
}

void ProgressBar::clear() {
  if (error_is_terminal()) print_error("\r\033[K");
}

}  // namespace whittle::cli
