#include "service/allowed_options.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "toolkit/options.hpp"
#include "whittle/error.hpp"

namespace whittle::service {
namespace {

// Without their dashes, and with a space on both sides.
constexpr std::string_view kForNvrtc =
    " G device-debug lineinfo generate-line-info dopt rdc dc device-c dw device-w ewp extensible-whole-program dlto "
    "dlink-time-opt gen-opt-lto maxrregcount ftz prec-sqrt prec-div fmad use_fast_math extra-device-vectorization std "
    "builtin-move-forward builtin-initializer-list w disable-warnings restrict default-device "
    "device-as-default-execution-space device-int128 device-float128 err-no display-error-number no-err-no "
    "no-display-error-number diag-error diag-suppress diag-warn brief-diag brief-diagnostics no-source-include "
    "jtd jump-table-density device-stack-protector Ofc Ofast-compile frandom-seed minimal no-cache Werror "
    "warning-as-error Wreorder Wno-deprecated-gpu-targets ";
constexpr std::string_view kForPtxas =
    " v verbose O0 O1 O2 O3 O opt-level maxrregcount dlcm def-load-cache dscm def-store-cache flcm fscm warn-spills "
    "warn-on-spills warn-lmem-usage warn-on-local-memory-usage warn-double-usage Werror w register-usage-level "
    "allow-expensive-optimizations ";

[[noreturn]] void refuse(std::string_view option) {
  throw Error(ErrorKind::usage, concat("the server does not allow the option '", option.substr(0, 100), "'"));
}

/// `-name`, `--name` or either with `=value`; or the value of the option before it.
void require_listed(std::string_view option, std::string_view list) {
  const auto is_plain = [](std::string_view text) {
    return !text.starts_with('-') && std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || contains("_+,-", std::string(1, static_cast<char>(c))); });
  };
  if (is_plain(option)) return;
  const std::string_view head = option.substr(0, option.find_first_of("= "));
  const std::string_view name = head.substr(head.starts_with("--") ? 2 : 1);
  const std::string_view value = option.substr(std::min(head.size() + 1, option.size()));
  if (!head.starts_with('-') || !contains(list, concat(" ", name, " ")) || !is_plain(value)) refuse(option);
}

}  // namespace

void require_allowed_options(const Request& request) {
  toolkit::Options options;
  options.add(request.options);
  if (!options.include_dirs.empty()) {
    throw Error(ErrorKind::usage, "the server does not allow the option '-I'; send the texts in \"headers\"");
  }
  for (const std::string& option : options.others) {
    const bool is_for_ptxas = option.starts_with("--ptxas-options=");
    if (is_for_ptxas && !after(option, "=").starts_with('-')) refuse(option);  // To ptxas, a bare word is a file.
    require_listed(is_for_ptxas ? after(option, "=") : option, is_for_ptxas ? kForPtxas : kForNvrtc);
  }
}

}  // namespace whittle::service
