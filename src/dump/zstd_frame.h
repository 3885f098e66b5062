#pragma once

#include <memory>
#include <string>

#include "dump/bytes_io.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// One checksummed zstd frame, written or read a piece at a time.
namespace scoria::dump {

class FrameWriter {
 public:
  explicit FrameWriter(Output& out);

  void Write(std::string_view bytes) { Compress(bytes, /*last=*/false); }
  void Finish() { Compress({}, /*last=*/true); }

 private:
  void Compress(std::string_view bytes, bool last);

  Output& out_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string buffer_;
};

class FrameReader {
 public:
  explicit FrameReader(Input& input);

  // An Input::Source. The checksum has been verified when it returns zero.
  size_t Read(char* buffer, size_t size);

 private:
  Input& input_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  bool ended_ = false;
};

}  // namespace scoria::dump
