//===- Payload.cpp - The driver's wrapper around a stream -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/Payload.h"
#include "Errors.h"
#include "Limits.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace ethosu::hw;

constexpr uint32_t cop1Magic = 0x31504F43;
constexpr uint32_t cop2Magic = 0x32504F43;
constexpr uint32_t metadataMagic = 0x4D554556;
constexpr uint32_t streamEntry = 1;

namespace {
/// COP1 is a list of these, each named by the low byte of its first word.
enum Action : uint32_t { ConfigAction = 1, StreamAction = 2, NoAction = 5 };

/// What either format says, and where in the payload the commands lie.
struct Contents {
  uint32_t config = 0, id = 0;
  ArrayRef<uint32_t> commands;
  bool hasSeparateIo = false;
  int64_t fastBytes = 0;
};
} // namespace

/// The idle actions put the commands on a 16-byte boundary.
static std::vector<uint32_t> getCop1Header(const Payload &payload) {
  constexpr uint32_t optimiserRelease = 0x0010;
  uint32_t size = payload.words.size();
  return {cop1Magic,
          optimiserRelease << 16 | ConfigAction,
          payload.target->getConfigWord(),
          payload.target->getIdWord(),
          NoAction,
          NoAction,
          NoAction,
          size << 16 | (size >> 16) << 8 | StreamAction};
}

/// Three nested records, each with its length: the list of entries, the entry
/// of the stream, and its metadata, which is padded to a 16-byte boundary.
static std::vector<uint32_t> getCop2Header(const Payload &payload) {
  constexpr uint32_t version = 1, metadataBytes = 36, fieldBytes = 20;
  uint32_t entryBytes = 4 + metadataBytes + 4 * payload.words.size();
  return {cop2Magic,
          version,
          8 + entryBytes,
          0,
          streamEntry,
          entryBytes,
          metadataBytes,
          metadataMagic,
          version,
          fieldBytes,
          payload.target->getConfigWord(),
          payload.target->getIdWord(),
          payload.hasSeparateIo ? 2u : 1u,
          Lo_32(payload.fastBytes),
          Hi_32(payload.fastBytes),
          ~0u};
}

std::vector<uint8_t> ethosu::hw::writePayload(const Payload &payload) {
  std::vector<uint32_t> header = payload.isCop2 || payload.hasSeparateIo
                                     ? getCop2Header(payload)
                                     : getCop1Header(payload);
  std::vector<uint8_t> bytes(4 * (header.size() + payload.words.size()));
  for (auto [i, word] :
       enumerate(concat<const uint32_t>(header, payload.words)))
    support::endian::write32le(&bytes[4 * i], word);
  return bytes;
}

static Expected<Contents> readCop1(ArrayRef<uint32_t> words) {
  Contents contents;
  while (!words.empty()) {
    uint32_t word = words.consume_front();
    uint32_t action = word & 0xFF;
    if (action == NoAction)
      continue;
    if (action != ConfigAction && action != StreamAction)
      return makeError("the payload has the unknown action {0}", action);
    size_t size =
        action == ConfigAction ? 2 : word >> 16 | (word & 0xFF00) << 8;
    if (size > words.size())
      return makeError("the payload is truncated: an action needs {0} words "
                       "and {1} are left",
                       size, words.size());
    if (action == ConfigAction) {
      contents.config = words[0];
      contents.id = words[1];
    } else if (contents.commands.empty()) {
      contents.commands = words.take_front(size);
    } else {
      return makeError("the payload has more than one command stream");
    }
    words = words.drop_front(size);
  }
  return contents;
}

/// Takes from `words` a length in bytes, and returns the words that it covers.
static Expected<ArrayRef<uint32_t>> takeRecord(ArrayRef<uint32_t> &words) {
  if (words.empty() || divideCeil(words[0], 4) >= words.size())
    return makeError("the payload is truncated");
  size_t size = divideCeil(words.consume_front(), 4);
  ArrayRef<uint32_t> record = words.take_front(size);
  words = words.drop_front(size);
  return record;
}

static Expected<Contents> readCop2Stream(ArrayRef<uint32_t> entry) {
  auto metadata = takeRecord(entry);
  if (!metadata)
    return metadata.takeError();
  ArrayRef<uint32_t> fields = *metadata;
  if (fields.size() < 8 || fields[0] != metadataMagic ||
      (fields[1] & 0xFFFF) != 1)
    return makeError("the command stream's metadata is not VEUM, version 1");
  if (fields[5] != 1 && fields[5] != 2)
    return makeError("the payload has the unknown addressing {0}", fields[5]);
  return Contents{fields[3], fields[4], entry, fields[5] == 2,
                  int64_t(Make_64(fields[7], fields[6]))};
}

static Expected<Contents> readCop2(ArrayRef<uint32_t> words) {
  if (words.size() < 3 || words[2] || words[1] / 4 > words.size() - 3)
    return makeError("the payload is truncated");
  if ((words[0] & 0xFFFF) != 1)
    return makeError("COP2 version {0} is unknown", words[0] & 0xFFFF);
  words = words.slice(3, words[1] / 4);

  Contents contents;
  while (!words.empty()) {
    uint32_t type = words.consume_front();
    if (type == 0)
      return makeError("the payload has an entry of the illegal type 0");
    auto entry = takeRecord(words);
    if (!entry)
      return entry.takeError();
    if (type != streamEntry)
      continue;
    if (!contents.commands.empty())
      return makeError("the payload has more than one command stream");
    if (Error error = readCop2Stream(*entry).moveInto(contents))
      return error;
  }
  return contents;
}

static Expected<const Target &> findTarget(const Contents &contents) {
  // The driver compares all but a size inside the NPU, and then the
  // architecture's major and minor versions.
  for (const Target *target : Target::getAll()) {
    if ((target->getConfigWord() ^ contents.config) &
        ~target->getIgnoredConfigBits())
      continue;
    uint32_t id = target->getIdWord();
    if (contents.id >> 28 != id >> 28 || contents.id >> 20 > id >> 20)
      return makeError("the payload is for architecture {0}.{1}, which {2} "
                       "does not have",
                       contents.id >> 28, contents.id >> 20 & 0xFF,
                       target->getName());
    return *target;
  }
  return makeError("the payload is for an unknown NPU (configuration {0:x8})",
                   contents.config);
}

Expected<std::vector<uint32_t>> ethosu::hw::readWords(ArrayRef<uint8_t> bytes) {
  if (bytes.size() % 4)
    return makeError("{0} bytes end in the middle of a 32-bit word",
                     bytes.size());
  std::vector<uint32_t> words(bytes.size() / 4);
  for (auto [i, word] : enumerate(words))
    word = support::endian::read32le(&bytes[4 * i]);
  return words;
}

Expected<Payload> ethosu::hw::readPayload(ArrayRef<uint8_t> bytes) {
  std::vector<uint32_t> words;
  if (Error error = readWords(bytes).moveInto(words))
    return error;
  if (words.empty() || (words[0] != cop1Magic && words[0] != cop2Magic))
    return makeError("the payload starts with neither COP1 nor COP2");

  auto read = words[0] == cop1Magic ? readCop1 : readCop2;
  auto contents = read(ArrayRef(words).drop_front());
  if (!contents)
    return contents.takeError();
  ArrayRef<uint32_t> commands = contents->commands;
  if (commands.empty())
    return makeError("the payload has no command stream");
  if ((commands.data() - words.data()) % 4)
    return makeError("the command stream is not aligned to 16 bytes");
  auto target = findTarget(*contents);
  if (!target)
    return target.takeError();
  if (int64_t size = 4 * commands.size();
      size > target->getLimits().streamBytes)
    return makeError("a command stream of {0} bytes exceeds the limit of {1}",
                     size, target->getLimits().streamBytes);
  return Payload{&*target, commands.vec(), contents->hasSeparateIo,
                 words[0] == cop2Magic, contents->fastBytes};
}
