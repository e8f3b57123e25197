#include "exit_status.hpp"

#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {

int report_failures(std::string_view label, const std::function<int()>& work) {
  const auto fail = [label](std::string_view message, int status) {
    print_error(concat(label, ": ", message, "\n"));
    return status;
  };
  try {
    return work();
  } catch (const CompileError& error) {
    print_log(error.log(), error.hints());
    return kSourceFailed;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::usage) return fail(error.what(), kWrongUsage);
    return fail(error.what(), error.kind() == ErrorKind::environment ? kMachineLacks : kSourceFailed);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kMachineLacks);
  } catch (const std::exception& error) {
    return fail(error.what(), kWrongUsage);
  }
}

}  // namespace whittle::cli
