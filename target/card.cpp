#include "target/card.h"

#include "support/files.h"
#include "support/yaml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace regwave {
namespace {

constexpr unsigned FormatVersion = 1;
constexpr size_t MaxFileBytes = 1 << 16;

constexpr std::string_view BuiltInFiles[] = {
#include "target/card_files.inc"
};

struct SizeField {
  std::string_view key;
  unsigned Card::*member;
  unsigned least, most;
};

constexpr SizeField SizeFields[] = {
    {"compute_units", &Card::computeUnits, 1, 1 << 16},
    {"clock_mhz", &Card::clockMhz, 1, 1 << 16},
    {"memory_clock_mhz", &Card::memoryClockMhz, 1, 1 << 16},
    {"memory_bus_bits", &Card::memoryBusBits, 1, 1 << 16},
    {"dies", &Card::dies, 1, 64},
    {"l1_kibibytes", &Card::l1Kibibytes, 1, 1024},
    {"l2_mebibytes", &Card::l2Mebibytes, 1, 1024},
    {"l3_mebibytes", &Card::l3Mebibytes, 0, 1 << 16},
    {"line_bytes", &Card::lineBytes, 16, 1024},
    {"lds_banks", &Card::ldsBanks, 4, 64},
    {"double_slowdown", &Card::doubleSlowdown, 1, 64},
};

constexpr RateField RateFields[] = {
    {"branch_cycles", &Rates::branchCycles},
    {"barrier_cycles", &Rates::barrierCycles},
    {"workgroup_start_cycles", &Rates::workgroupStartCycles},
    {"dependent_cycles", &Rates::dependentCycles},
    {"scalar_latency", &Rates::scalarLatency},
    {"lds_latency", &Rates::ldsLatency},
    {"l1_latency", &Rates::l1Latency},
    {"l2_latency", &Rates::l2Latency},
    {"l3_latency", &Rates::l3Latency},
    {"memory_latency", &Rates::memoryLatency},
    {"store_latency", &Rates::storeLatency},
    {"l2_bandwidth", &Rates::l2Bandwidth},
    {"l3_bandwidth", &Rates::l3Bandwidth},
    {"memory_bandwidth", &Rates::memoryBandwidth},
    {"copy_bandwidth", &Rates::copyBandwidth},
    {"dispatch_nanoseconds", &Rates::dispatchNanoseconds},
    {"launch_microseconds", &Rates::launchMicroseconds},
    {"event_microseconds", &Rates::eventMicroseconds},
    {"copy_microseconds", &Rates::copyMicroseconds},
};

struct Entry {
  double value = 0;
  std::optional<double> start;
  std::string source;
};

struct CardFile {
  unsigned version = 0;
  std::string name, gpu, basedOn;
  std::map<std::string_view, std::optional<Entry>> entries;
};

} // namespace
} // namespace regwave

template <> struct llvm::yaml::MappingTraits<regwave::Entry> {
  static void mapping(IO &io, regwave::Entry &entry) {
    io.mapRequired("value", entry.value);
    io.mapOptional("start", entry.start);
    io.mapRequired("source", entry.source);
  }
};

template <> struct llvm::yaml::MappingTraits<regwave::CardFile> {
  static void mapping(IO &io, regwave::CardFile &file) {
    using namespace regwave;
    if (!mapVersion(io, file.version, FormatVersion)) return;
    io.mapRequired("name", file.name);
    io.mapRequired("gpu", file.gpu);
    io.mapOptional("based_on", file.basedOn);
    // The reader keeps the keys, which are literals.
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    auto map = [&](std::string_view key) { io.mapOptional(key.data(), file.entries[key]); };
    for (const SizeField &field : SizeFields) map(field.key);
    for (const RateField &field : RateFields) map(field.key);
  }
};

namespace regwave {
namespace {

const Card *findCard(std::span<const Card> cards, llvm::StringRef name) {
  const auto found = llvm::find_if(cards, [&](const Card &card) { return name.equals_insensitive(card.name); });
  return found == cards.end() ? nullptr : &*found;
}

std::string namesOf(std::span<const Card> cards) {
  return llvm::join(llvm::map_range(cards, [](const Card &card) { return card.name; }), ", ");
}

Card readCard(std::string_view text, const std::string &origin, std::span<const Card> known) {
  auto refuse = [&](const llvm::Twine &why) { throw Error(Status::BadInput, (origin + ": " + why).str()); };
  CardFile file = parseYaml<CardFile>(text, origin);
  const Card *base = findCard(known, file.basedOn);
  if (!base && !file.basedOn.empty()) refuse("based_on must be one of " + namesOf(known));
  Card card = base ? *base : Card{};
  card.name = file.name;
  card.gpu = &gpuNamed(file.gpu);
  for (const auto &[key, entry] : file.entries)
    if (!entry && !base) refuse(llvm::Twine(key) + " is missing, and there is no based_on to take it from");

  for (const auto &[key, member, least, most] : SizeFields) {
    const std::optional<Entry> &entry = file.entries[key];
    if (!entry) continue;
    if (entry->value < least || entry->value > most || entry->value != std::floor(entry->value))
      refuse(llvm::formatv("{0} must be a whole number from {1} to {2}", key, least, most));
    card.*member = entry->value;
  }
  for (const auto &[key, member] : RateFields) {
    const std::optional<Entry> &entry = file.entries[key];
    if (!entry) continue;
    card.rates.*member = entry->value;
    card.start.*member = entry->start.value_or(entry->value);
    for (const double rate : {card.rates.*member, card.start.*member})
      if (std::isnan(rate) || rate < 1e-3 || rate > 1e6) refuse(llvm::Twine(key) + " must be from 0.001 to 1000000");
  }
  return card;
}

std::string quoted(const std::string &text) { return '"' + llvm::yaml::escape(text) + '"'; }

} // namespace

std::span<const RateField> allRateFields() { return RateFields; }

std::span<const Card> allCards() {
  // Never destroyed, since a program may launch a kernel from a destructor of its own.
  static const std::vector<Card> &cards = *[] {
    auto *all = new std::vector<Card>;
    for (const std::string_view text : BuiltInFiles) all->push_back(readCard(text, "a built-in card", *all));
    // The files come in the order in which they build on one another, so the most specific of each GPU is the last.
    std::ranges::reverse(*all);
    return all;
  }();
  return cards;
}

const Card &cardOf(const Gpu &gpu) {
  for (const Card &card : allCards())
    if (card.gpu == &gpu) return card;
  throw std::logic_error(std::string(gpu.name) + " has no card");
}

Card cardNamed(const std::string &name) {
  if (const Card *card = findCard(allCards(), name)) return *card;
  if (!std::filesystem::exists(name))
    throw Error(Status::BadInput, "the card '" + name + "' is neither a file nor one of " + namesOf(allCards()));
  const std::string text = readFile(name);
  if (text.size() > MaxFileBytes) throw Error(Status::BadInput, name + " is past the limit of 64 KiB for a card");
  return readCard(text, name, allCards());
}

std::string cardFileWith(const Card &base, const Rates &rates, const std::string &source) {
  const Card *builtIn = findCard(allCards(), base.name);
  const Card &parent = builtIn ? *builtIn : cardOf(*base.gpu);
  const std::string inherited = quoted("As on " + base.name);
  std::string text = llvm::formatv("version: {0}\nname: {1}\ngpu: {2}\nbased_on: {3}\n", FormatVersion,
                                   quoted(base.name), base.gpu->name, parent.name);
  for (const SizeField &field : SizeFields)
    if (base.*field.member != parent.*field.member)
      text += llvm::formatv("{0}: {{value: {1}, source: {2}}\n", field.key, base.*field.member, inherited);
  for (const auto &[key, member] : RateFields)
    if (rates.*member != parent.rates.*member || base.start.*member != parent.start.*member)
      text += llvm::formatv("{0}: {{value: {1:F3}, start: {2:F3}, source: {3}}\n", key, rates.*member,
                            base.start.*member, rates.*member == base.rates.*member ? inherited : quoted(source));
  return text;
}

} // namespace regwave
