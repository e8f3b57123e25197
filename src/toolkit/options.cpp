#include "toolkit/options.hpp"

#include <algorithm>
#include <optional>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {
namespace {

using Names = std::initializer_list<std::string_view>;

class OptionReader {
 public:
  explicit OptionReader(const std::vector<std::string>& options) : options_(options) {}

  bool next() { return ++next_ <= options_.size(); }
  std::string_view current() const { return trim(options_[next_ - 1]); }
  bool is(Names names) const {
    const std::string_view name = current().substr(0, current().find_first_of("= "));
    return std::ranges::find(names, name) != names.end();
  }

  /// Takes the value from `--name=value`, `--name value`, `--name` before `value`, or for a one-letter name, `-Nvalue`.
  std::optional<std::string> value(Names names) {
    for (const std::string_view name : names) {
      if (!current().starts_with(name)) continue;
      std::string_view rest = current().substr(name.size());
      if (rest.starts_with('=') || rest.starts_with(' ')) return std::string(trim(rest.substr(1)));
      if (!rest.empty() && name.size() == 2) return std::string(rest);
      if (!rest.empty()) continue;
      if (!next()) throw Error(ErrorKind::usage, concat("the option '", name, "' needs a value"));
      return std::string(current());
    }
    return std::nullopt;
  }

 private:
  const std::vector<std::string>& options_;
  size_t next_ = 0;
};

}  // namespace

void Options::add(const std::vector<std::string>& options) {
  for (OptionReader reader(options); reader.next();) {
    if (auto folder = reader.value({"--include-path", "-I"})) {
      include_dirs.push_back(std::move(*folder));
    } else if (reader.current().starts_with("--use-bundled-headers=")) {
      const std::string& bundled = bundled_headers.emplace_back(after(reader.current(), "="));
      include_dirs.insert(include_dirs.end(), {bundled, bundled + "/cccl"});
    } else if (const auto definition = reader.value({"--define-macro", "-D"})) {
      macros.push_back("-D" + *definition);
    } else if (const auto name = reader.value({"--undefine-macro", "-U"})) {
      macros.push_back("-U" + *name);
    } else if (auto header = reader.value({"--pre-include", "-include"})) {
      pre_includes.push_back(std::move(*header));
    } else if (auto target = reader.value({"--gpu-architecture", "-arch"})) {
      arch = std::move(*target);
    } else if (const auto choice = reader.value({"--relocatable-device-code", "-rdc"})) {
      relocatable = *choice != "false";
      others.push_back("-rdc=" + *choice);
    } else if (const auto flags = reader.value({"--ptxas-options", "-Xptxas"})) {
      verbose_ptxas |= contains(*flags, "-v");
      others.push_back("--ptxas-options=" + *flags);
    } else if (const auto for_front_end = reader.value({"-Xcudafe"})) {
      others.push_back("-Xcudafe=" + *for_front_end);
    } else {
      relocatable |= reader.is({"--device-c", "-dc", "--extensible-whole-program", "-ewp"});
      link_time_optimized |= reader.is({"--dlink-time-opt", "-dlto"});
      debug |= reader.is({"--device-debug", "-G"});
      line_info |= reader.is({"--generate-line-info", "-lineinfo"});
      device_is_default |= reader.is({"--device-as-default-execution-space", "-default-device"});
      has_tile_code |= reader.is({"--enable-tile", "-enable-tile", "--tile-only", "-tile-only", "--simt-only",
                                  "-simt-only", "--default-tile", "-default-tile"});
      if ((reader.is({"--std", "-std"}) && contains(reader.current(), "c++")) || reader.current().starts_with("c++"))
        standard = concat("c++", after(reader.current(), "c++"));
      others.emplace_back(reader.current());
    }
  }
  if (const auto first = std::ranges::find_if(others, may_use_files); first != others.end()) uses_files = *first;
}

int Options::year_of_standard() const {
  constexpr int kNvrtcsDefault = 17;
  return 2000 + parse_number<int>(after(standard, "c++")).value_or(kNvrtcsDefault);
}

}  // namespace whittle::toolkit
