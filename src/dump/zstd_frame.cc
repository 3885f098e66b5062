#include "dump/zstd_frame.h"

#include <zstd.h>

#include "dump/records.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

// 8 MB, which the format recommends that every reader allow. A frame may not ask for more.
constexpr int kMaxWindowLog = 23;

}  // namespace

FrameWriter::FrameWriter(Output& out)
    : out_(out), context_(ZSTD_createCCtx(), ZSTD_freeCCtx), buffer_(ZSTD_CStreamOutSize(), '\0') {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

void FrameWriter::Compress(std::string_view bytes, bool last) {
  ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
  for (size_t held = 1; last ? held != 0 : from.pos < from.size;) {
    ZSTD_outBuffer to{buffer_.data(), buffer_.size(), 0};
    held = ZSTD_compressStream2(context_.get(), &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(held) != 0) {
      Raise(absl::InternalError(Cat("compression failed: ", ZSTD_getErrorName(held))));
    }
    out_.Write({buffer_.data(), to.pos});
  }
}

FrameReader::FrameReader(Input& input) : input_(input), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kMaxWindowLog);
}

size_t FrameReader::Read(char* buffer, size_t size) {
  ZSTD_outBuffer to{buffer, size, 0};
  while (to.pos == 0 && !ended_) {
    const std::string_view ahead = input_.Peek(ZSTD_DStreamInSize());
    ZSTD_inBuffer from{ahead.data(), ahead.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(wanted) != 0) Reject(Cat("the file is damaged: ", ZSTD_getErrorName(wanted)));
    ended_ = wanted == 0;
    if (ahead.empty() && to.pos == 0 && !ended_) Reject(Input::kCutShort);
    input_.Take(from.pos);
  }
  return to.pos;
}

}  // namespace scoria::dump
