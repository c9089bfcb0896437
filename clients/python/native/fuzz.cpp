// A seeded mutation fuzzer for the table reader, the encoder and the decoder. tests/client/fuzzing.py builds it
// with ASan and UBSan and runs it: fuzz FOLDER SEED ROUNDS, where the folder has a file for each section of a table.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "index.hpp"
#include "parallel.hpp"

using namespace lexicode;

namespace {

std::mt19937_64 generator;
size_t below(size_t limit) { return generator() % limit; }

// Each section is an allocation of its own exact size, so that a read past it is seen.
Sections view(const Index& files) {
    Sections sections;
    for (auto& [name, bytes] : files) sections[name] = bytes;
    return sections;
}

void damage(std::vector<u8>& bytes) {
    if (bytes.empty()) return;
    if (!below(8))
        return void(bytes = std::vector<u8>(
                        bytes.begin(), bytes.begin() + below(bytes.size()) / 480 * 480));  // whole records of any size
    const u8 fill = u8(below(2) ? 255 : generator());
    for (size_t edits = 1 + below(below(2) ? 8 : bytes.size() / 4 + 1); edits--;) {
        u8& byte = bytes[below(bytes.size())];
        byte = u8(below(3) ? below(2) ? generator() : fill : byte ^ 1 << below(8));
    }
}

// The table's own words in any case and composition, with spaces, marks and arbitrary code points between.
std::vector<u32> text_from(const Table& table) {
    static constexpr u32 GAPS[] = {' ',    ' ',   ' ',    ' ', '\n', '.', '\t', 0x301, 0x323, 0xDCA,
                                   0x200D, 0x130, 0xD83D, 0,   ',',  '_', '\r', 0x64E, 0x93C};
    std::vector<u32> text;
    for (size_t words = below(below(50) ? 40 : 3000); words--;) {
        u32 word[MAX_FORM], parts[MAX_DECOMPOSED];
        const bool decomposed = !below(6), marked = !below(4);
        const Form& form = table.forms[below(table.forms.size())];
        for (u32 c : std::span(word, spell(table, form, u32(below(2) * below(5)), word))) {
            text.insert(text.end(), parts, parts + (decomposed ? decompose(table, c, parts) : (parts[0] = c, 1)));
            if (u32 mark = marked && !below(3) ? table.languages[form.language].marks[below(3)] : 0)
                text.push_back(mark);
        }
        if (below(5))
            text.insert(text.end(), below(60) ? 1 : below(400),
                        below(8) ? GAPS[below(std::size(GAPS))] : u32(below(CODE_POINTS)));
    }
    return text;
}

template <class Char>
void exercise(const Table& table, Encoders& encoders, Decoder& decoder, const std::vector<u32>& wide, bool intact) {
    const std::vector<Char> text(wide.begin(), wide.end());
    const bool traced = !below(4);
    Tokens tokens;
    tokens.reserve(1);
    encoders.lend({u32(below(2) * below(table.settings.languages + 1) & 255), traced, &widest_passes(128u << below(3))},
                  [&](auto encode) { encode({text.data(), text.size(), sizeof(Char)}, tokens); });
    for (size_t i = 0; traced && i < tokens.count; ++i) tokens.rows[i] &= ROW_MASK;
    const auto decoded = decoder.decode(tokens.rows.data(), tokens.modifiers.data(), tokens.count, nullptr).text;
    if (intact && !std::ranges::equal(text, decoded)) throw std::logic_error("a text did not come back");
    if (std::ranges::any_of(decoded, [](u32 c) { return c >= CODE_POINTS; }))
        throw std::logic_error("decoding gave what is no code point");
    for (size_t i = 0; i < tokens.count; ++i) {
        u32 row = u32(below(4) ? tokens.rows[i] : below(2) ? below(table.rows.size() + 9) : generator());
        u64 packed = tokens.modifiers[i] ^ (below(4) ? u64{1} << below(64) : generator());
        decoder.decode(&row, &packed, 1, nullptr);
    }
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return std::fputs("usage: fuzz FOLDER SEED ROUNDS\n", stderr), 2;
    Index files;
    for (auto& file : std::filesystem::directory_iterator(arguments[1]))
        std::ifstream(file.path(), std::ios::binary)
            .read(reinterpret_cast<char*>((files[file.path().filename()] = std::vector<u8>(file.file_size())).data()),
                  file.file_size());
    generator.seed(std::stoull(arguments[2]));
    const Index original = files;
    const Table words = Table::indexed(view(original));
    size_t rounds = std::stoull(arguments[3]), refused = 0;
    for (size_t round = 0; round < rounds; ++round) {
        std::vector<std::string> damaged(below(4));
        for (auto& name : damaged) name = std::next(files.begin(), below(files.size()))->first, damage(files[name]);
        try {
            if (!below(500)) build_index(view(files));
            const Table table = Table::indexed(view(files));
            Encoders encoders(table);
            Decoder decoder(table);
            const std::vector<u32> text = text_from(words);
            exercise<u32>(table, encoders, decoder, text, damaged.empty());
            below(2) ? exercise<u16>(table, encoders, decoder, text, damaged.empty())
                     : exercise<u8>(table, encoders, decoder, text, damaged.empty());
        } catch (const std::invalid_argument&) {
            ++refused;
        }
        for (auto& name : damaged) files[name] = std::vector<u8>(original.at(name));
    }
    std::printf("%zu rounds, %zu tables refused\n", rounds, refused);
}
