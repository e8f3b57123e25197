#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::cli {

using Json = nlohmann::ordered_json;

/// Writes to standard output, and throws if it cannot.
void print(std::string_view text);
void print_json(const Json& value);
/// Bytes that are not UTF-8, as in a Latin-1 path, become U+FFFD.
std::string to_text(const Json& value);
/// Writes to standard error.
void print_error(std::string_view text);
/// Writes a compiler's log to standard error, in colour on a terminal.
void print_log(std::string_view log, const std::vector<std::string>& hints = {});
/// Writes to a file, or for "-" to standard output.
void write_result(const std::string& path, std::string_view bytes);

std::string fixed(double value, int decimals);
std::string milliseconds(double seconds);
/// Pads each column to its widest cell. The first `text_columns` align left, and the others right.
std::string table(const std::vector<std::vector<std::string>>& rows, size_t text_columns = 1);

/// Reads standard input into the request if its file is "-".
Request with_standard_input(Request request);
/// Throws a usage Error if writing `output` would overwrite the request's source.
void require_other_file(const Request& request, const std::string& output);

/// Draws on standard error, and only if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(size_t steps) : steps_(steps) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void begin_step(std::string_view label);
  /// Makes room for a message, until the next step.
  static void clear();

 private:
  size_t steps_;
  size_t done_ = 0;
};

}  // namespace whittle::cli
