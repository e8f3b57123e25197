#include "invocation.hpp"

#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/CompilationDatabase.h>

#include <algorithm>
#include <filesystem>

#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::clang_tool {
namespace {

namespace tooling = clang::tooling;

tooling::CompileCommand command_for(const std::string& file, const FlagSources& sources) {
  const tooling::FixedCompilationDatabase given(std::filesystem::current_path().native(),
                                                sources.after_dashes.value_or(std::vector<std::string>()));
  if (sources.after_dashes) return given.getCompileCommands(file)[0];
  std::string problem;
  const auto database = sources.build_folder.empty()
                            ? tooling::CompilationDatabase::autoDetectFromSource(file, problem)
                            : tooling::CompilationDatabase::loadFromDirectory(sources.build_folder, problem);
  if (!database && !sources.build_folder.empty()) {
    throw Error(ErrorKind::usage, concat("'", sources.build_folder, "' has no compile_commands.json that can be read: ",
                                         before(after(problem, "json-compilation-database: "), "\n")));
  }
  const auto commands = database ? database->getCompileCommands(file) : std::vector<tooling::CompileCommand>();
  return commands.empty() ? given.getCompileCommands(file)[0] : commands[0];
}

bool is_also_for_nvrtc(std::string_view flag) {
  return flag == "--use_fast_math" || flag == "-use_fast_math" || flag == "-lineinfo" || flag == "-rdc=true";
}

bool is_also_for_clang(std::string_view option) {
  const bool sets_standard = option.starts_with("-std=") || option.starts_with("--std=");
  return sets_standard || option.starts_with("-D") || option.starts_with("-I");
}

/// Sorts the flags of Clang, GCC or nvcc.
class FlagReader {
 public:
  explicit FlagReader(const tooling::CompileCommand& command)
      : directory_(command.Directory),
        file_(command.Filename),
        is_nvcc_(contains(name_of(command.CommandLine[0]), "nvcc")),
        words_(tooling::getClangStripDependencyFileAdjuster()(
            tooling::getClangStripOutputAdjuster()(command.CommandLine, file_), file_)) {}

  Invocation run() && {
    for (at_ = 1; at_ < words_.size(); ++at_) read_flag();
    return std::move(result_);
  }

 private:
  void read_flag() {
    Request& request = result_.request;
    const std::string word = words_[at_];
    if (const auto folder = value({"-I", "-isystem", "-iquote", "--include-path"})) {
      request.include_dirs.push_back(absolute(*folder));
      result_.clang_flags.push_back("-I" + absolute(*folder));
    } else if (const auto definition = value({"-D", "--define-macro"})) {
      add_to_both("-D" + *definition);
    } else if (const auto name = value({"-U", "--undefine-macro"})) {
      add_to_both("-U" + *name);
    } else if (const auto header = value({"-include", "--pre-include"})) {
      request.options.push_back("--pre-include=" + absolute(*header));
      result_.clang_flags.push_back("--include=" + absolute(*header));
    } else if (const auto standard = value({"-std", "--std"})) {
      add_to_both(concat("-std=c++", after(*standard, "++")));
    } else if (const auto arch = value({"--cuda-gpu-arch", "--offload-arch", "-arch", "--gpu-architecture", "-gencode",
                                        "--generate-code"})) {
      const std::string_view number = before(after(*arch, "_"), ",");
      if (request.arch.empty() && !number.empty()) request.arch = concat("sm_", number);
    } else if (const auto listed = value({"--options-file", "-optf"})) {
      read_options_file(absolute(*listed));
    } else if (is_also_for_nvrtc(word)) {
      request.options.push_back(word);
    } else if (!value({"-x"}) && !is_nvcc_ && !only_names_the_input(word)) {
      result_.clang_flags.push_back(word);
    }
  }

  bool only_names_the_input(const std::string& word) const {
    return word == "-c" || word == "--" || absolute(word) == absolute(file_);
  }

  /// CMake puts nvcc's include folders into an options file.
  void read_options_file(const std::string& path) {
    std::vector<std::string> words{""};
    bool is_quoted = false;
    for (const char c : read_file(path)) {
      if (c == '"') {
        is_quoted = !is_quoted;
      } else if (!is_quoted && std::isspace(static_cast<unsigned char>(c)) != 0) {
        words.emplace_back();
      } else {
        words.back() += c;
      }
    }
    std::erase_if(words, [](const std::string& word) {
      return word.empty() || word.starts_with("--options-file") || word.starts_with("-optf");
    });
    words_.insert(words_.begin() + static_cast<ptrdiff_t>(at_) + 1, words.begin(), words.end());
  }

  std::optional<std::string> value(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      const std::string_view word = words_[at_];
      if (word == name && at_ + 1 < words_.size()) return words_[++at_];
      if (!word.starts_with(name) || word == name) continue;
      if (word[name.size()] == '=') return std::string(word.substr(name.size() + 1));
      if (name.size() == 2 || name == "-isystem" || name == "-iquote") return std::string(word.substr(name.size()));
    }
    return std::nullopt;
  }

  void add_to_both(const std::string& flag) {
    result_.request.options.push_back(flag);
    result_.clang_flags.push_back(flag);
  }

  std::string absolute(const std::string& path) const {
    return std::filesystem::absolute(path_in(directory_, path)).lexically_normal();
  }

  std::string directory_;
  std::string file_;
  bool is_nvcc_;
  std::vector<std::string> words_;
  size_t at_ = 0;
  Invocation result_;
};

}  // namespace

Invocation invocation_for(const std::string& file, const FlagSources& sources) {
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  Invocation invocation = FlagReader(command_for(path, sources)).run();
  invocation.request.file = path;
  if (!sources.arch.empty()) invocation.request.arch = sources.arch;
  for (const std::string& option : sources.nvrtc_options) {
    invocation.request.options.push_back(option);
    if (is_also_for_clang(option)) invocation.clang_flags.push_back(option);
  }
  return invocation;
}

}  // namespace whittle::clang_tool
