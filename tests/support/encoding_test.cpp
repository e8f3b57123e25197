#include "helpers.hpp"
#include "support/base64.hpp"
#include "support/digest.hpp"

namespace whittle::testing {
namespace {

// Stored checksums are SHA-256, so the hash may never change. The value is the example of FIPS 180.
TEST(Digests, AreSha256) {
  const std::string hex = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  EXPECT_EQ(digest_of("abc").hex(), hex);
  EXPECT_EQ(Digest::from_hex(hex), digest_of("abc"));
}

TEST(Base64, TakesAnyBytesAndMissingPaddingAndRefusesOtherText) {
  std::string bytes;
  for (int byte = 255; byte >= 0; --byte) {
    ASSERT_EQ(from_base64(to_base64(bytes)), bytes);
    bytes += static_cast<char>(byte);
  }
  EXPECT_EQ(to_base64("foob"), "Zm9vYg==");
  for (const char* text : {"Zm9vYg", "Zm9vYg=", "Zm9vYg===", "Zm9vYh=="}) EXPECT_EQ(from_base64(text), "foob") << text;
  EXPECT_TRUE(fails_with(ErrorKind::usage, "not in base64", [] { from_base64("Zm9v*g=="); }));
}

}  // namespace
}  // namespace whittle::testing
