#include "device_buffer.hpp"

#include <algorithm>

#include "summary.hpp"
#include "toolkit/developer_tool.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kGuardBandBytes = size_t{256} << 10U;

std::string random_band(uint64_t seed) {
  std::string band(toolkit::is_under_developer_tool() ? 0 : kGuardBandBytes, '\0');
  std::ranges::generate(band, [random = std::mt19937_64(seed)]() mutable { return static_cast<char>(random()); });
  return band;
}

}  // namespace

std::string bytes_of(const DeviceMemory& memory) {
  std::string bytes(memory.size(), '\0');
  memory.download(bytes.data(), bytes.size());
  return bytes;
}

DeviceBuffer::DeviceBuffer(const Context& context, HostArgument contents, uint64_t seed)
    : contents_(std::move(contents)),
      band_(random_band(seed)),
      whole_(context, contents_.values.bytes.size() * contents_.repeats + 2 * band_.size()),
      memory_(whole_.slice(band_.size(), whole_.size() - 2 * band_.size())) {
  for (const DeviceMemory& band : guard_bands()) band.upload(band_.data(), band_.size());
}

std::array<DeviceMemory, 2> DeviceBuffer::guard_bands() const {
  return {whole_.slice(0, band_.size()), whole_.slice(whole_.size() - band_.size(), band_.size())};
}

void DeviceBuffer::reset(const Stream& stream) const {
  const std::string& bytes = contents_.values.bytes;
  memory_.upload(bytes.data(), bytes.size());
  // A repeated value spreads on the device, where each copy doubles it.
  for (size_t filled = bytes.size(); filled < memory_.size(); filled *= 2) {
    const size_t count = std::min(filled, memory_.size() - filled);
    stream.copy(memory_.slice(filled, count), memory_.slice(0, count));
  }
}

std::optional<int64_t> DeviceBuffer::find_stray_write() const {
  const auto element = static_cast<int64_t>(type().size * type().lanes);
  const std::string behind = bytes_of(guard_bands()[1]);
  if (const auto changed = std::ranges::mismatch(behind, band_).in1; changed != behind.end())
    return (static_cast<int64_t>(memory_.size()) + (changed - behind.begin())) / element;
  const std::string ahead = bytes_of(guard_bands()[0]);
  if (const auto changed = std::mismatch(ahead.rbegin(), ahead.rend(), band_.rbegin()).first; changed != ahead.rend())
    return -1 - (changed - ahead.rbegin()) / element;
  return std::nullopt;
}

std::string DeviceBuffer::summary() const {
  Summary summary(type(), contents_.values.shape);
  std::string part(std::min(memory_.size(), size_t{4} << 20U), '\0');
  for (size_t at = 0; at < memory_.size(); at += part.size()) {
    part.resize(std::min(part.size(), memory_.size() - at));
    memory_.slice(at, part.size()).download(part.data(), part.size());
    summary.add(part);
  }
  return summary.text();
}

Array DeviceBuffer::download() const { return {type(), contents_.values.shape, bytes_of(memory_)}; }

}  // namespace whittle::cli
