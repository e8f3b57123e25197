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
    "Werror "
    "warning-as-error Wreorder Wno-deprecated-gpu-targets ";
constexpr std::string_view kForPtxas =
    " v verbose O0 O1 O2 O3 O opt-level maxrregcount dlcm def-load-cache dscm def-store-cache flcm fscm warn-spills "
    "warn-on-spills warn-lmem-usage warn-on-local-memory-usage warn-double-usage Werror w register-usage-level "
    "allow-expensive-optimizations ";

bool is_plain_value(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '+' || c == ',' || c == '-';
  };
  return !text.starts_with('-') && std::ranges::all_of(text, is_plain);
}

/// Matches `-name` and `--name`, with or without a value.
bool is_listed(std::string_view option, std::string_view list) {
  const std::string_view head = option.substr(0, option.find_first_of("= "));
  if (!head.starts_with('-')) return false;
  const std::string_view name = head.substr(head.starts_with("--") ? 2 : 1);
  const std::string_view value = option.substr(std::min(head.size() + 1, option.size()));
  return contains(list, concat(" ", name, " ")) && is_plain_value(value);
}

}  // namespace

bool concerns_only_code(std::string_view option) {
  if (option.starts_with("--ptxas-options=")) return is_listed(after(option, "="), kForPtxas);
  return is_listed(option, kForNvrtc) || is_plain_value(option);  // A plain value belongs to the option before it.
}

}  // namespace whittle::toolkit
