// HIP 5.2 gives signed char and the vectors of unsigned char the wrong sign, and a pair of halves one channel. It also
// describes channels of 64 bits, which no texture has.
#pragma once

#include_next <hip/amd_detail/amd_channel_descriptor.h>

#ifdef __cplusplus
namespace __regwave {

template <class T> struct Channels {};
template <int Count, int Bits, hipChannelFormatKind Kind> struct ChannelsOf {
  static hipChannelFormatDesc describe() {
    return hipCreateChannelDesc(Bits, Count > 1 ? Bits : 0, Count > 2 ? Bits : 0, Count > 3 ? Bits : 0, Kind);
  }
};
using NoChannels = ChannelsOf<0, 0, hipChannelFormatKindNone>;

template <> struct Channels<signed char> : ChannelsOf<1, 8, hipChannelFormatKindSigned> {};
template <> struct Channels<uchar1> : ChannelsOf<1, 8, hipChannelFormatKindUnsigned> {};
template <> struct Channels<uchar2> : ChannelsOf<2, 8, hipChannelFormatKindUnsigned> {};
template <> struct Channels<uchar4> : ChannelsOf<4, 8, hipChannelFormatKindUnsigned> {};
template <> struct Channels<long> : NoChannels {};
template <> struct Channels<unsigned long> : NoChannels {};
template <unsigned Rank> struct Channels<HIP_vector_type<long, Rank>> : NoChannels {};
template <unsigned Rank> struct Channels<HIP_vector_type<unsigned long, Rank>> : NoChannels {};

} // namespace __regwave

template <class T, class = decltype(__regwave::Channels<T>::describe())>
REGWAVE_REPLACEMENT hipChannelFormatDesc hipCreateChannelDesc() {
  return __regwave::Channels<T>::describe();
}

REGWAVE_REPLACEMENT hipChannelFormatDesc hipCreateChannelDescHalf2() {
  return __regwave::ChannelsOf<2, 16, hipChannelFormatKindFloat>::describe();
}
#endif
