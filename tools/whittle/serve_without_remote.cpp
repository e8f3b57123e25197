// With WHITTLE_REMOTE=OFF, this file is built in place of serve_command.cpp.

#include "commands.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {

int run(const ServeCommand& /*command*/) {
  throw Error(ErrorKind::environment, "this build has no server; configure Whittle with -DWHITTLE_REMOTE=ON");
}

}  // namespace whittle::cli
