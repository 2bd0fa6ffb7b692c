// The quick ways to move data and to multiply matrices must give the same bits as the general ones.
#include "simulator/isa/quick_transfer.h"
#include "tests/simulator/fixture.h"

#include <random>

namespace regwave::testing {
namespace {

class RandomTransfers {
public:
  static constexpr u32 SpaceBytes[] = {2048, 1024, 256};

  /// Returns whether the quick way took the access.
  bool compareOne() {
    const auto space = static_cast<AddressSpace>(random() % 3);
    const Transfer transfer = anyTransfer();
    const u64 masks[] = {~u64{0}, ~u32{0}, random(), u64{1} << random() % 64, ~u64{0} << random() % 64};
    const u64 exec = masks[random() % std::size(masks)];
    bench.wave.setPair(sgpr::Exec, exec);
    // Stores of several dwords from lanes that partly overlap are a race, whose outcome is open.
    const Row offsets = anyOffsets(SpaceBytes[static_cast<int>(space)], transfer.bytes, exec,
                                   transfer.kind == AccessKind::Store && transfer.bytes > 4);
    const u64 base = space == AddressSpace::Global ? reinterpret_cast<u64>(global.data()) : 0;
    Addresses addresses;
    for (unsigned lane = 0; lane < MaxLanes; ++lane) addresses[lane] = base + offsets[lane];

    const u32 seed = random();
    scramble(seed);
    const QuickTransfer quick(transfer);
    const bool tookIt = space == AddressSpace::Global ? quick.inGlobal(bench.wave, base, {exec, offsets})
                        : space == AddressSpace::Lds  ? quick.inLds(bench.wave, {exec, offsets})
                                                      : quick.inScratch(bench.wave, {exec, offsets});
    const std::string after = state();
    scramble(seed);
    if (tookIt) EXPECT_NO_THROW(perform(bench.wave, transfer, space, exec, addresses));
    EXPECT_TRUE(after == state()) << transfer.bytes << " bytes in space " << static_cast<int>(space);
    return tookIt;
  }

private:
  Transfer anyTransfer() {
    Transfer transfer{random() % 2 ? AccessKind::Load : AccessKind::Store,
                      std::array{1u, 2u, 4u, 8u, 12u, 16u}[random() % 6]};
    if (transfer.bytes < 4)
      transfer.signExtend = random() % 2, transfer.part = static_cast<Transfer::Part>(random() % 3);
    transfer.result = transfer.data = 0;
    return transfer;
  }

  /// Each strip is consecutive, equal or scattered, or the whole wave is consecutive. Some end just inside the space,
  /// and some just outside.
  Row anyOffsets(u32 size, u32 bytes, u64 exec, bool inWholeElements) {
    const u32 unit = inWholeElements || random() % 4 ? bytes : 1;
    Row offsets;
    for (unsigned strip = 0; strip < MaxLanes; strip += StripLanes) {
      const u32 shape = random() % 3, first = random() % (size - StripLanes * bytes) / unit * unit;
      for (unsigned lane = 0; lane < StripLanes; ++lane)
        offsets[strip + lane] = !(exec >> (strip + lane) & 1) ? random()
                                : shape == 2                  ? random() % (size - bytes) / unit * unit
                                                              : first + shape * lane * bytes;
    }
    if (const u32 whole = std::bit_width(exec) * bytes; random() % 4 == 0 && whole <= size)
      std::ranges::generate(offsets, [&, next = (size - whole) / unit * unit + random() % 2 * unit - bytes]() mutable {
        return next += bytes;
      });
    if (random() % 4 == 0)
      offsets[random() % MaxLanes] = std::array{(size - bytes) / unit * unit, size - bytes + 1, ~0u}[random() % 3];
    return offsets;
  }

  std::array<std::span<std::byte>, 4> storage() {
    return {as_writable_bytes(global), as_writable_bytes(std::span(bench.workgroup.lds)),
            as_writable_bytes(std::span(bench.wave.scratch, SpaceBytes[2] / 4)),
            as_writable_bytes(std::span(bench.wave.rows, 5))};
  }

  void scramble(u32 seed) {
    for (const std::span<std::byte> part : storage()) std::memcpy(part.data(), &noise[seed++ % 4096], part.size());
  }

  std::string state() {
    std::string all;
    for (const std::span<std::byte> part : storage()) all.append(reinterpret_cast<char *>(part.data()), part.size());
    return all;
  }

  std::mt19937_64 random{1};
  Bench bench{"", {"gfx1100", 64}};
  std::span<char> global = bench.device.buffer<char>(SpaceBytes[0]);
  std::vector<u32> noise = [&] {
    std::vector<u32> words(8192);
    std::ranges::generate(words, std::ref(random));
    return words;
  }();
};

TEST(QuickTransfer, MovesTheSameBytesOrNone) {
  RandomTransfers transfers;
  constexpr unsigned Count = 20'000;
  unsigned taken = 0;
  for (unsigned i = 0; i < Count && !HasFailure(); ++i) taken += transfers.compareOne();
  EXPECT_GT(taken, Count / 2);
  EXPECT_LT(taken, Count);
}

TEST(QuickProduct, RoundsAsTheGeneralOneDoes) {
  const std::string_view products[] = {"v_mfma_f32_32x32x8_f16 v[32:47], v[0:1], v[8:9], v[32:47]",
                                       "v_mfma_f32_16x16x32_f16 v[32:35], v[0:3], v[8:11], v[36:39]",
                                       "v_mfma_f32_16x16x16_bf16 v[32:35], v[0:1], v[8:9], -4.0",
                                       "v_mfma_f32_32x32x4_2b_bf16 v[32:63], v[0:1], v[8:9], v[32:63]",
                                       "v_smfmac_f32_16x16x64_f16 v[32:35], v[0:3], v[8:15], v16"};
  std::mt19937_64 random(1);
  for (const std::string_view product : products) {
    Bench bench(product, {"gfx950"});
    const unsigned mantissaBits = product.find("bf16") == std::string_view::npos ? 10 : 7;
    for (unsigned trial = 0; trial < 60; ++trial) {
      // Exponents close together cancel, and those far apart lose bits.
      auto number = [&](unsigned bits, unsigned mantissa, u32 spread) -> u32 {
        const u32 bias = lowBits<u32>(bits - mantissa - 2), exponent = bias - spread + random() % (2 * spread + 1);
        return (random() % 2) << (bits - 1) |
               (random() % 8 ? exponent << mantissa | (random() & lowBits<u32>(mantissa)) : 0);
      };
      std::array<Row, 64> rows;
      for (unsigned row = 0; row < rows.size(); ++row)
        for (u32 &word : rows[row])
          word = row < 32 ? number(16, mantissaBits, trial % 16) | number(16, mantissaBits, trial % 16) << 16
                          : number(32, 23, trial);
      auto resultOf = [&] {
        std::ranges::copy(rows, bench.wave.rows);
        bench.rewind();
        bench.runNextCase();
        std::fill_n(bench.v(32).begin(), 32, 0); // Has the first row of D.
        return std::vector(&bench.v(32), &bench.v(64));
      };
      const std::vector quick = resultOf();
      rows[0][0] = 0x7fff7fff; // A NaN in the first row of A leaves the whole product to the general way.
      ASSERT_TRUE(quick == resultOf()) << product << ", trial " << trial;
    }
  }
}

} // namespace
} // namespace regwave::testing
