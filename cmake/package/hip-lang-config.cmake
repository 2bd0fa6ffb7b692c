# CMake's HIP language insists on this file, for the flags and libraries that HIP needs. regwave-hipcc adds those itself.
