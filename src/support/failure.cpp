#include "support/failure.hpp"

namespace whittle {

Failure Failure::from(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CompileError& error) {
    return {error.kind(), error.what(), error.call(), error.status(), error.log(), error.hints()};
  } catch (const Error& error) {
    return {error.kind(), error.what(), error.call(), error.status()};
  } catch (const std::bad_alloc&) {
    return {ErrorKind::aborted, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::environment, error.what()};
  }
}

void Failure::raise() const {
  if (!log.empty()) throw CompileError(log, hints, call, status);
  throw Error(kind, message, call, status);
}

}  // namespace whittle
