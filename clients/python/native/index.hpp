// Derives a table's search structures from its meaning.
#pragma once

#include <vector>

#include "text.hpp"

namespace lexicode {

// Counts the arrangements of the search sections. A table that has another is simply indexed again.
constexpr u32 LAYOUT = 7;

using Index = std::map<std::string, std::vector<u8>>;

Index build_index(const Sections& meaning);

// Stores a section in the index, and returns the view that the table should use.
template <class T>
Section<T> store(Index& index, const char* name, const std::vector<T>& records) {
    auto& bytes = index[name];
    bytes.assign(reinterpret_cast<const u8*>(records.data()),
                 reinterpret_cast<const u8*>(records.data() + records.size()));
    return {reinterpret_cast<const T*>(bytes.data()), records.size() - 1};
}

// In `shapes`: the form is one chunk in any case, all its cases fold alike, and only its first letter may be a capital.
constexpr u8 REGULAR = 64;

// A form, or the same as a word of a language that borrows it. `number` breaks ties, and borrowed ones come last.
struct Listing {
    Form form;
    u8 shape;
    u32 number;
    bool borrowed;
};

template <class Visit>
void each_listing(const Table& table, Visit visit) {
    for (u32 number = 0; number < table.forms.last; ++number)
        visit(Listing{table.forms[number], table.shapes[number], number, false});
    for (u32 number = 0; number < table.borrowings.last; ++number) {
        __builtin_prefetch(&table.forms[table.borrowings[number + 16].form]);
        __builtin_prefetch(&table.text[table.forms[table.borrowings[number + 8].form].text]);
        const Borrowing& borrowing = table.borrowings[number];
        Form form = table.forms[borrowing.form];
        form.cell |= table.fragment_bit, form.language = borrowing.language, form.weight = borrowing.weight,
                                         form.rank = 0;
        if (!(form.roles & CLAIMS)) form.roles &= ~(STARTS | CONTINUES);
        visit(Listing{form, table.shapes[borrowing.form], number, true});
    }
}

// A form under one of its keys. A form has several where case does not fold back, as with `ß` or Turkish `ı`.
struct Candidate {
    u32 key;
    Reading reading;
    u64 order;  // among the readings of that key
};

inline u64 order_of(const Listing& listing, u64 cost) {
    return u64{listing.borrowed} << 63 | cost << 32 | listing.number;
}

// Leaves the first reading of a sorted run in `first`. If there are more, lists them all and returns their link.
u32 link_readings(std::span<const Candidate> run, Reading& first, std::vector<Reading>& readings);

// The reading of a form under a folded key.
Reading reading_of(const Table& table, const Listing& listing, std::span<const u32> key);

// Calls `visit` with each different spelling that the cases give a form. One stands for all those of a regular form.
template <class Visit>
void each_spelling(const Table& table, const Listing& listing, Visit visit) {
    u32 spelled[MAX_FORM];
    for (u32 letter_case = LISTED; letter_case <= (listing.shape & REGULAR ? LISTED : UPPER); ++letter_case)
        if (listing.shape >> letter_case & 1) visit(spelled, spell(table, listing.form, letter_case, spelled));
}

void index_characters(Table& table, Index& index);
void index_words(const Table& table, Index& index, std::vector<Reading>& readings);
void index_common(const Sections& meaning, Index& index);
void index_pieces(const Table& table, Index& index, std::vector<Reading>& readings);

}  // namespace lexicode
