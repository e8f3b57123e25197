#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "image/ptx.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "whittle/scratch_folder.hpp"
#include "whittle/whittle.hpp"

namespace whittle::testing {

using cli::ScratchFolder;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

/// Returns a path in the checkout.
std::string source_path(std::string_view relative);
/// Returns the path of a program of this build.
std::string program_path(std::string_view name);
/// Lists the .cu files of a folder in the checkout, by their paths in the checkout.
std::vector<std::string> kernels_in(std::string_view folder);
/// Makes the file's folders too, and writes in place as an editor would. Returns the path.
std::string write_file(const std::string& path, std::string_view text);
/// Returns text that can name a parameterised test.
std::string as_test_name(std::string_view text);

Finished whittle_cli(std::vector<std::string> arguments, std::vector<std::string> variables = {},
                     const std::string& input = {});

/// Returns a compiler without a disk cache.
Compiler private_compiler();
/// Returns a request for PTX for sm_90.
Request ptx_request(std::string source);
/// Returns the source of a kernel `probe` that stores the expression.
std::string storing(std::string_view expression, std::string_view before = "");
/// Tells whether the PTX has the constant as an operand.
bool has_constant(const Image& image, int value);

/// Succeeds if the slice compiles without a fallback and equals stock NVRTC's code, both cold and with learned bodies.
::testing::AssertionResult slices_like_stock(const Request& request);
/// Succeeds if `work` throws an Error of this kind whose message has the text.
::testing::AssertionResult fails_with(ErrorKind kind, std::string_view text, const std::function<void()>& work);
::testing::AssertionResult has_text(std::string_view whole, std::string_view part);

/// Before 12.3, NVRTC emits unused constants of its built-in header, which the promise of equal code lets a slice lack.
bool is_builtin_constant(const image::PtxDefinition& definition);
bool nvrtc_is_at_least(int major, int minor);
bool has_gpu();

/// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::string previous_;
};

/// Changes the working folder while it lives.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::string& path) { std::filesystem::current_path(path); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() { std::filesystem::current_path(previous_, error_); }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::error_code error_;
};

/// Collects Whittle's log while it lives, as lines like "warning: text".
class CapturedLog {
 public:
  explicit CapturedLog(std::optional<LogLevel> threshold = LogLevel::warning) {
    set_log_sink([this](LogLevel level, std::string_view line) { text_ += concat(to_string(level), ": ", line, "\n"); },
                 threshold);
  }
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog() { set_log_sink({}); }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Tests of this fixture are skipped without a GPU.
class Gpu : public ::testing::Test {
 protected:
  void SetUp() override;
  static Context context() { return Context::primary(); }
};

}  // namespace whittle::testing
