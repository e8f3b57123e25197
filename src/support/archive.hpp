#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// This is the byte form of stored values. A struct lists its fields once, for both directions, in a function
// `fields(archive, value)` that argument-dependent lookup finds. A struct without padding needs no such function.

namespace whittle {

static_assert(std::endian::native == std::endian::little, "stored formats are little-endian");

template <class T>
concept PlainBytes = std::has_unique_object_representations_v<T> || std::is_same_v<T, double>;

/// Stored bytes do not have the form that their version promises.
struct MalformedData : std::runtime_error {
  MalformedData() : std::runtime_error("stored data is malformed") {}
};

class ArchiveWriter {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }
  std::string take() { return std::move(bytes_); }

 private:
  void write(std::string_view text) {
    write(uint64_t{text.size()});
    bytes_ += text;
  }
  void write(const std::string& text) { write(std::string_view(text)); }
  template <class T>
  void write(const std::vector<T>& values) {
    write(uint64_t{values.size()});
    if constexpr (PlainBytes<T>) {
      bytes_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    } else {
      for (const T& value : values) write(value);
    }
  }
  template <class T>
  void write(const std::map<std::string, T>& values) {
    write(uint64_t{values.size()});
    for (const auto& [key, value] : values) (*this)(key, value);
  }
  template <class T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  template <class T>
  void write(const T& value) {
    if constexpr (PlainBytes<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      fields(*this, const_cast<T&>(value));  // NOLINT(*-const-cast): a writer only reads the fields
    }
  }

  std::string bytes_;
};

/// Throws MalformedData rather than read past the end. A string_view that it fills points into the input.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}
  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) throw MalformedData();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  size_t read_count(size_t least_bytes_each) {
    uint64_t count = 0;
    read(count);
    if (count > rest_.size() / least_bytes_each) throw MalformedData();
    return count;
  }
  void read(std::string_view& text) { text = take(read_count(1)); }
  void read(std::string& text) { text = take(read_count(1)); }
  void read(bool& value) { value = take(1)[0] != 0; }
  template <class T>
  void read(std::vector<T>& values) {
    if constexpr (PlainBytes<T>) {
      values.resize(read_count(sizeof(T)));
      const std::string_view bytes = take(values.size() * sizeof(T));
      bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    } else {
      values.resize(read_count(1));
      for (T& value : values) read(value);
    }
  }
  template <class T>
  void read(std::map<std::string, T>& values) {
    for (size_t count = read_count(1); count != 0; --count) {
      std::string key;
      read(key);
      read(values[key]);
    }
  }
  template <class T>
  void read(std::optional<T>& value) {
    bool present = false;
    read(present);
    value.reset();
    if (present) read(value.emplace());
  }
  template <class T>
  void read(T& value) {
    if constexpr (PlainBytes<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      fields(*this, value);
    }
  }

  std::string_view rest_;
};

template <class T>
std::string encode(const T& value) {
  ArchiveWriter writer;
  writer(value);
  return writer.take();
}

template <class T>
std::optional<T> decode(std::string_view bytes) {
  try {
    ArchiveReader reader(bytes);
    T value{};
    reader(value);
    if (reader.at_end()) return value;
    return std::nullopt;
  } catch (const MalformedData&) {
    return std::nullopt;
  }
}

}  // namespace whittle
