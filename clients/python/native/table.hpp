// The sections of a mapped table. docs/reference/formats.md specifies them; formats/table.py owns the file around them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <stdexcept>
#include <string>

static_assert(std::endian::native == std::endian::little, "tables are little-endian and are used in place");

namespace lexicode {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using std::size_t;

// A table is used without being verified, so an index read from it may be anything: this one clamps it.
template <class T>
struct Section {
    const T* data = nullptr;
    size_t last = 0;

    const T& operator[](size_t index) const { return data[std::min(index, last)]; }
    size_t size() const { return last + 1; }
    const T* begin() const { return data; }
    const T* end() const { return data + size(); }
};

enum Case : u32 { LISTED, LOWER, FIRST, EACH, UPPER, HEAD, BY_ITS_TEXT, NO_CASE };
constexpr u32 SPACE = 1, CASE_SHIFT = 1, CASE_MASK = 7 << CASE_SHIFT, DECOMPOSED = 16;
constexpr u32 CELL_SHIFT = 5, CELL_MASK = ~u32{0} << CELL_SHIFT, FRAGMENT = 1u << 30, MARKED = 1u << 31;
constexpr u32 BEFORE_SHIFT = 32, BEFORE2_SHIFT = 42, AFTER_SHIFT = 52, ATTACHMENT_MASK = 1023;
constexpr u32 PREFIX_SHIFT = 32, ENDING_SHIFT = 60;
constexpr u32 STEP_SHIFT = 32, STEP_BITS = 5, MAX_STEPS = 6, SKIPS[] = {0, 1, 2, 4}, FIRST_MARK = 4, MAX_MARKS = 14;
constexpr u32 SWITCH_ROW = 6, CHAR_ROW = 7, TRACE_SHIFT = 20, ROW_MASK = (1 << TRACE_SHIFT) - 1;
constexpr u32 CODE_POINTS = 0x110000, MAX_FORM = 255, END_OF_PARTS = ~u32{0};
constexpr u32 MAX_READINGS = 1024;
constexpr u8 NEUTRAL = 0, FIRST_LANGUAGE = 1;

// A chunk is a run of one group. The groups above LATIN are the other scripts.
enum Group : u8 { INHERITS, SYMBOL, BLANK, DIGIT, LATIN, LINE_BREAK = 250 };
enum Trait : u8 { EXTENDS = 1, LINKER = 2, VIRAMA = 4, CONSONANT = 8, BASE = 16, MARK = 32, SMALL = 64, CAPITAL = 128 };
enum Kind : u8 { FIRST_WORD_KIND = 4, LAST_WORD_KIND = 7, CONTROL_KIND = 8 };
enum Role : u8 { WORD = 1, STARTS = 2, CONTINUES = 4, CLAIMS = 8, TURKIC = 16 };

// What a table means. Each section ends with one record that stands for nothing, so that none is empty.

struct Settings {
    u32 markers, attach, language_shift, bare_cost, cluster_cost, languages;
};
struct Range {
    u32 first, last;
    u8 group, traits, unused[2];
};
struct Casing {
    u32 character, lower, upper;
};
struct Composite {
    u32 base, mark, character;
};
struct Row {
    u32 unit, first_form, baked, label;
    u8 label_length, kind, language, unused;
};
struct Form {
    u32 row, cell, unit, text;
    u8 length, language, roles, weight;
    u16 cost, rank;

    bool is_respelled() const { return rank >> 15; }
};
struct Attachment {
    u32 form, spaced;
};

// A table of encoder 1 lacks these three, and is read as if they held zeros. formats/sections.py explains the rules.
struct Rules {
    u32 switch_cost, evidence_floor, code_language, minor_cost, passage, own_case, final_dots, fragments, first_margin,
        prefixes, endings;
};
struct Language {
    u16 entry_cost, group;
    u32 marks[MAX_MARKS];

    u32 mark_count() const { return u32(std::find(marks, marks + MAX_MARKS, 0) - marks); }
};
struct Borrowing {
    u32 form;
    u8 language, weight;
    u16 unused;
};

// How it is searched. These are derived from the meaning by build_index.

struct Character {
    u8 code, written, group, traits;
    u16 symbol, casing : 15, optional : 1;  // optional: some language may put it after any letter
};
constexpr u32 PAGE = 128, PLANE = 0x10000;

// What a scan writes for a character. The first plane has these in one flat section.
constexpr u8 IS_SPACE = 1, OPTIONAL = 2, LINE_END = 8;  // beside CAPITAL, SMALL, BASE and MARK
struct Scanned {
    u8 code, written, group, kind;

    [[gnu::always_inline]] static Scanned of(const Character& c) {
        return {c.code, c.written, c.group, u8((c.traits & (CAPITAL | SMALL | BASE | MARK)) | c.optional * OPTIONAL)};
    }
};
constexpr u8 NO_CODE = 255;

enum ReadingFlag : u8 { MORE = 16, PREFIX = 32, PASSED = 64 };  // above the first four roles
struct Reading {
    u32 row : 20, cost : 12;
    u32 cell;
    u8 language, weight;
    u16 flags : 7;
    u16 cases : 9;  // those that spell the key in lower case, with a capital first and in capitals: three bits each
};

// What the readings at a link say of the language: the first reading of each, for each way in which they can be met.
enum Use : u8 { IN_LOWER_CASE = 1, WITH_A_CAPITAL = 2, AS_A_PIECE = 4 };
struct Evidence {
    u8 language, gain, uses;
    u8 more;  // 0 on the last
};

struct Key {
    u64 low, high;
    bool operator==(const Key& other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }
};
// `link`, if not 0, is where all its readings are listed, and names the entry in phrase keys.
struct Entry {
    Key key;
    Reading reading;
    u32 link;
};

// A common chunk of the first language, as the encoder's cache starts with it.
struct Common {
    Key key;
    Key item;
};

// A double-array trie of pieces: the child by `symbol` is at `base + symbol`. Bases are unique.
// The costs are those in lower case, or 0 for no piece. Unless a node is `irregular`, they hold with a capital first
// and all in capitals too.
struct Node {
    u64 base : 23, irregular : 1, symbol : 16, start_cost : 12, later_cost : 12;

    static constexpr u64 BASE_MASK = (1 << 23) - 1;
    static constexpr u8 SYMBOL_SHIFT = 24, START_SHIFT = 40, LATER_SHIFT = 52;
};
constexpr u32 MAX_COST = 4095;
struct Leaf {
    Reading reading;
    u32 link;
};

enum RowFlag : u8 { ENDS_LINE = 1, CONTROL = 2, ATTACHES = 4 };
struct Attachable {
    u32 row, cell;
    u16 before[2], after[2];
};  // values, by whether a space lies between
constexpr u8 DECOMPOSES = 32;  // in `shapes`, above one bit for each case that gives a spelling of its own

static_assert(sizeof(Row) == 20 && sizeof(Form) == 24 && sizeof(Entry) == 32 && sizeof(Node) == 8);

using Sections = std::map<std::string, std::span<const u8>>;

template <class T>
Section<T> section(const Sections& sections, const std::string& name) {
    auto found = sections.find(name);
    if (found == sections.end() || found->second.empty() || found->second.size() % sizeof(T) ||
        reinterpret_cast<std::uintptr_t>(found->second.data()) % alignof(T))
        throw std::invalid_argument("its section " + name + " is missing or cut");
    return {reinterpret_cast<const T*>(found->second.data()), found->second.size() / sizeof(T) - 1};
}

template <class T>
Section<T> section_or_zeros(const Sections& sections, const std::string& name) {
    static constexpr T ZEROS{};
    return sections.contains(name) ? section<T>(sections, name) : Section<T>{&ZEROS, 0};
}

struct Table {
    Settings settings;
    Rules rules;
    u32 cell_mask, fragment_bit, marked_bit;  // the last two are 0 where those bits belong to the cell
    Section<Range> ranges;
    Section<Casing> casings;
    Section<Composite> composites;  // sorted by base and mark
    Section<Row> rows;              // the vocabulary, a row for the words that are split, and the end
    Section<Form> forms;            // sorted by row and cell
    Section<u16> text;
    Section<u32> parts;
    Section<Attachment> before, after;
    Section<Language> languages;
    Section<Borrowing> borrowings;

    Section<u16> pages;
    Section<Character> characters;
    Section<Scanned> first_plane;
    Section<Composite> decompositions;  // sorted by character
    Section<Entry> words, phrases;
    Section<Common> common;
    Section<Reading> readings;
    Section<Evidence> evidence;  // by link, as the readings are
    Section<u16> long_keys;
    Section<u32> pairs;
    Section<Node> nodes;
    Section<Leaf> leaves;
    Section<u8> shapes, row_flags;
    Section<Attachable> attachables;

    static Table meaning(const Sections& sections) {
        Table table{};
        auto find = [&]<class T>(Section<T>& into, const char* name) { into = section<T>(sections, name); };
        table.settings = section<Settings>(sections, "settings")[0];
        table.settings.language_shift &= 31;
        find(table.ranges, "ranges"), find(table.casings, "casings"), find(table.composites, "composites");
        find(table.rows, "rows"), find(table.forms, "forms"), find(table.text, "text"), find(table.parts, "parts");
        find(table.before, "before"), find(table.after, "after");
        table.languages = section_or_zeros<Language>(sections, "languages");
        table.borrowings = section_or_zeros<Borrowing>(sections, "borrowings");
        const Rules& rules = table.rules = section_or_zeros<Rules>(sections, "rules")[0];
        table.fragment_bit = rules.fragments ? FRAGMENT : 0, table.marked_bit = rules.fragments ? MARKED : 0;
        table.cell_mask = CELL_MASK & ~(table.fragment_bit | table.marked_bit);
        if (rules.switch_cost > 63 || rules.passage > 1 << 15 || !rules.passage != !rules.switch_cost)
            throw std::invalid_argument("its rules are out of range");
        if (table.rows.size() < CHAR_ROW + 3) throw std::invalid_argument("it has no rows");
        return table;
    }

    static Table indexed(const Sections& sections) {
        Table table = meaning(sections);
        auto find = [&]<class T>(Section<T>& into, const char* name) { into = section<T>(sections, name); };
        find(table.pages, "pages"), find(table.characters, "characters"), find(table.decompositions, "decompositions");
        find(table.words, "words"), find(table.phrases, "phrases");
        find(table.readings, "readings"), find(table.long_keys, "long_keys"), find(table.pairs, "pairs");
        find(table.nodes, "nodes"), find(table.leaves, "leaves"), find(table.shapes, "shapes");
        find(table.first_plane, "first_plane"), find(table.evidence, "evidence");
        if (table.first_plane.size() != PLANE) throw std::invalid_argument("its section first_plane is cut");
        table.common = section_or_zeros<Common>(sections, "common");
        find(table.row_flags, "row_flags"), find(table.attachables, "attachables");
        return table;
    }

    u32 vocab_size() const { return u32(rows.size() - 2); }
    u32 split_row() const { return vocab_size(); }

    u32 entry_cost(u32 language) const { return languages[language].entry_cost & 255; }

    // The language that a form is evidence of.
    u8 speaks_for(u8 language, bool has_weight) const {
        return language == NEUTRAL && has_weight ? u8(rules.code_language) : language;
    }

    bool has_fragments(u32 row) const {
        return rules.fragments && rows[row].kind >= FIRST_WORD_KIND && rows[row].kind <= LAST_WORD_KIND;
    }

    // Null if the row has no such cell.
    const Form* form(u32 row, u32 modifiers) const {
        const u32 cell = modifiers & cell_mask;
        const Form* first = &forms[rows[row].first_form];
        const Form* stop = std::max(first, &forms[rows[size_t{row} + 1].first_form]);
        if (first != stop && first->cell != cell)
            first = std::partition_point(first, stop, [&](const Form& form) { return form.cell < cell; });
        return first != stop && first->cell == cell ? first : nullptr;
    }
};

}  // namespace lexicode
