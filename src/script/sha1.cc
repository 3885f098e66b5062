#include "script/sha1.h"

#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "util/status.h"

namespace scoria::script {

Sha1 Sha1Of(std::string_view bytes) {
  unsigned char digest[SHA_DIGEST_LENGTH];
  if (SHA1(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest) == nullptr) {
    Raise(absl::InternalError("OpenSSL offers no SHA-1"));
  }
  Sha1 text;
  std::ranges::copy(absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof digest}),
                    text.begin());
  return text;
}

}  // namespace scoria::script
