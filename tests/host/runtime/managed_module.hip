// A module with a managed variable, which no host code registers.
extern "C" {
__attribute__((managed)) int total = 10;
__attribute__((global)) void increment() { ++total; }
}
