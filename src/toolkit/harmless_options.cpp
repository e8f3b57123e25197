#include <algorithm>

#include "support/text.hpp"
#include "toolkit/options.hpp"

namespace whittle::toolkit {
namespace {

// The names stand without their dashes, and with a space on both sides.
constexpr std::string_view kForNvrtc =
    " G device-debug lineinfo generate-line-info dopt rdc dc device-c dw device-w ewp extensible-whole-program dlto "
    "dlink-time-opt gen-opt-lto maxrregcount ftz prec-sqrt prec-div fmad use_fast_math extra-device-vectorization std "
    "builtin-move-forward builtin-initializer-list w disable-warnings restrict default-device "
    "device-as-default-execution-space device-int128 device-float128 err-no display-error-number no-err-no "
    "no-display-error-number diag-error diag-suppress diag-warn brief-diag brief-diagnostics no-source-include "
    "jtd jump-table-density device-stack-protector Ofc Ofast-compile frandom-seed minimal no-cache modify-stack-limit "
    "Werror warning-as-error Wreorder Wconversion Wno-deprecated-gpu-targets split-compile fno-signed-zeros "
    "ffinite-math-only fmax-errors utf-8 enable-tile tile-only simt-only default-tile diagnose-implicit-tile-var "
    "tile-preview ";
constexpr std::string_view kForPtxas =
    " v verbose O0 O1 O2 O3 O opt-level maxrregcount dlcm def-load-cache dscm def-store-cache flcm force-load-cache "
    "fscm force-store-cache warn-spills warn-on-spills warn-lmem-usage warn-on-local-memory-usage warn-double-usage "
    "warn-on-double-precision-use Werror warning-as-error w disable-warnings register-usage-level regUsageLevel "
    "allow-expensive-optimizations Ofc Ofast-compile fmad maxntid minnctapersm split-compile lineinfo "
    "generate-line-info g device-debug c compile-only ewp extensible-whole-program func-maxrregcount "
    "device-function-maxrregcount device-stack-protector disable-optimizer-consts disable-optimizer-constants "
    "no-bb-merge dont-merge-basicblocks legacy-bar-warp-wide-behavior make-errors-visible-at-exit opt-fp-atomics "
    "optimize-float-atomics override-directive-values pic position-independent-code preserve-relocs ret-end "
    "return-at-end sp-bounds-check suppress-debug-info suppress-double-demote-warning suppress-stack-size-warning "
    "suppress-async-bulk-multicast-advisory-warning suppress-sparse-mma-advisory-info ";
constexpr std::string_view kForFrontEnd =
    " diag_suppress diag_remark diag_warning diag_error diag_once display_error_number no_display_error_number ";
/// These use files although they may have no value.
constexpr std::string_view kWithFiles = " time fdevice-time-trace pch create-pch use-pch options-file optf ";
constexpr std::string_view kWithOtherValues = " opt-info optimization-info pch-verbose pch-messages ";
/// These change NVRTC's global state in some release. -dopt is listed because it changes what -G does.
constexpr std::string_view kLasting =
    " G device-debug dopt Ofc Ofast-compile use_fast_math restrict gen-opt-lto split-compile ";
/// These are not in kForNvrtc, but are known to end with the compile.
constexpr std::string_view kAlsoPassing =
    " include-path define-macro undefine-macro include pre-include use-bundled-headers arch gpu-architecture "
    "relocatable-device-code Xcudafe Xptxas ptxas-options time fdevice-time-trace pch create-pch use-pch pch-dir "
    "pch-verbose pch-messages instantiate-templates-in-pch ";

bool is_plain_value(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '+' || c == ',' || c == '-';
  };
  return !text.starts_with('-') && std::ranges::all_of(text, is_plain);
}

std::string name_between_spaces(std::string_view option) {
  const std::string_view head = option.substr(0, option.find_first_of("= "));
  return head.starts_with('-') ? concat(" ", head.substr(head.starts_with("--") ? 2 : 1), " ") : "\n";
}

std::string_view value_of(std::string_view option) {
  return option.substr(std::min(option.find_first_of("= "), option.size() - 1) + 1);
}

/// Matches `-name` and `--name`, with or without a value.
bool is_listed(std::string_view option, std::string_view list) {
  return contains(list, name_between_spaces(option)) && is_plain_value(value_of(option));
}

/// Tells whether each of the flags that NVRTC passes on to one of its tools is in the list, or is the value of one.
bool are_all_listed(std::string flags, std::string_view list) {
  std::ranges::replace(flags, ',', ' ');
  const auto is_known = [list](std::string_view word) { return is_plain_value(word) || is_listed(word, list); };
  return std::ranges::all_of(split(flags, ' '), is_known);
}

}  // namespace

bool concerns_only_code(std::string_view option) {
  if (option.starts_with("--ptxas-options=")) return is_listed(after(option, "="), kForPtxas);
  return is_listed(option, kForNvrtc) || is_plain_value(option);  // A plain value belongs to the option before it.
}

bool may_use_files(std::string_view option) {
  if (option.starts_with("--ptxas-options=")) return !are_all_listed(std::string(value_of(option)), kForPtxas);
  if (option.starts_with("-Xcudafe=")) return !are_all_listed(std::string(value_of(option)), kForFrontEnd);
  if (!option.starts_with('-')) return !is_plain_value(option);
  const std::string name = name_between_spaces(option);
  if (contains(kWithFiles, name) || option.starts_with("-X")) return true;
  return !contains(kForNvrtc, name) && !contains(kWithOtherValues, name) && !value_of(option).empty();
}

std::string lasting_options(const std::vector<std::string>& options) {
  std::string lasting;
  bool lasts = false;
  for (const std::string& given : options) {
    const std::string_view option = trim(given);
    if (option.starts_with('-')) {  // Any other word is the value of the option before it.
      const std::string name = name_between_spaces(option);
      const bool is_for_preprocessor = option.starts_with("-I") || option.starts_with("-D") || option.starts_with("-U");
      lasts = contains(kLasting, name) ||
              !(is_for_preprocessor || contains(kForNvrtc, name) || contains(kAlsoPassing, name));
    }
    if (lasts) lasting += concat(option, " ");
  }
  return lasting;
}

}  // namespace whittle::toolkit
