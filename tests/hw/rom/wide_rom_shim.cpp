// Offers a wide ROM an address on every clock. Payloads are rows of 32-bit words.

#include <cstdint>
#include <cstring>

#include "Volddog_rom.h"

// How many words came, if each came `latency` clocks after its address.
extern "C" __attribute__((visibility("default"))) size_t rom_run(const char* addresses, char* words,
                                                                 size_t row_bytes, size_t count,
                                                                 size_t latency) {
    VerilatedContext context;
    context.threads(1);
    Volddog_rom rom{&context};
    const auto clock_to = [&rom](bool level) {
        rom.clk = level;
        rom.eval();
    };
    rom.rst = 1;
    clock_to(0);
    clock_to(1);
    rom.rst = 0;
    rom.o_ready = 1;

    size_t given = 0;
    for (size_t clock = 0; clock < count + latency; ++clock) {
        rom.i_valid = clock < count;
        if (rom.i_valid) memcpy(&rom.i_payload, addresses + clock * row_bytes, sizeof rom.i_payload);
        clock_to(0);
        if (rom.o_valid && clock == given + latency)
            memcpy(words + given++ * row_bytes, &rom.o_payload, sizeof rom.o_payload);
        clock_to(1);
    }
    return given;
}
