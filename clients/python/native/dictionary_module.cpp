// The dictionary's Python bindings. Every call that reads words holds the GIL, which lets threads share the caches.
#include "bindings.hpp"
#include "dictionary_terms.hpp"

namespace lexicode::dictionary {
namespace {

String string_of(nb::handle given) {
    const Text text = text_of(given);
    return text.visit([&](auto* data) { return String(data, data + text.length); });
}

std::vector<String> strings_of(nb::handle given) {
    std::vector<String> strings;
    for (nb::handle each : given) strings.push_back(string_of(each));
    return strings;
}

nb::object str_of(View letters) {
    return checked(PyUnicode_FromKindAndData(4, letters.data(), Py_ssize_t(letters.size())));
}

// A speller, with the arrays that it reads.
struct OwningSpeller {
    OwningSpeller(nb::dict alphabet, bool turkic, nb::handle dropped, nb::dict replaced)
        : arrays(alphabet), speller(sections_of(alphabet), turkic, string_of(dropped), rules_of(replaced)) {}

    static std::map<String, String> rules_of(const nb::dict& replaced) {
        std::map<String, String> rules;
        for (auto [from, to] : replaced) rules[string_of(from)] = string_of(to);
        return rules;
    }

    // For each text, its four hashes and where its capitals are.
    void hashes(nb::handle given, Vector<u32> results) const {
        const Texts texts(given);
        u32* out = texts.results(results, 5);
        nb::gil_scoped_release released;
        for (size_t i = 0; i < texts.count; ++i, out += 5) {
            const Letters text = decoded(texts[i]);
            const Hashes hashed = speller.hashes(as_text(text));
            std::memcpy(out, &hashed, sizeof hashed), out[4] = speller.capitals(as_text(text));
        }
    }

    nb::list learn_edits(nb::dict part, nb::handle given, Vector<const u32> units, bool lists_few_forms) const {
        const Texts texts(given);
        require(units.size() == texts.count, "each text needs its unit");
        const Index index(sections_of(part));
        std::vector<Edit> of_forms, of_headwords;
        {
            nb::gil_scoped_release released;
            std::vector<String> keys;
            for (size_t i = 0; i < texts.count; ++i)
                keys.emplace_back(speller.variant(as_text(decoded(texts[i]))).view());
            const EditLearner learner(speller, index, std::move(keys), {units.data(), units.size()});
            of_forms = learner.of_forms();
            if (lists_few_forms) of_headwords = learner.of_headwords();
        }
        nb::list learned;
        for (const auto& edits : {of_forms, of_headwords})
            for (const Edit& e : edits)
                learned.append(nb::make_tuple(e.at_front, str_of(e.removed), str_of(e.added), e.score, e.takes_form));
        return learned;
    }

    nb::object arrays;
    Speller speller;
};

// What recent words came to, by a 64-bit hash of how they were written.
class Recent {
public:
    static constexpr size_t HELD = 3;  // more objects than these are kept as one tuple
    struct Slot {
        u64 hashed;
        nb::object objects[HELD];
    };

    static u64 hash(const Text& word, bool tag = false) {
        return word.visit([&](auto* text) {
            u64 hashed = HASH_SEED + tag;
            for (u32 c : std::span(text, word.length)) hashed = hash_in(hashed, c);
            return hashed | 1;
        });
    }

    Slot& slot(u64 hashed) {
        if (slots_.empty()) slots_.resize(1 << BITS);
        return slots_[hashed >> (64 - BITS)];
    }

private:
    static constexpr size_t BITS = 15;
    std::vector<Slot> slots_;
};

// A named tuple, made without running Python code.
template <class... Fields>
nb::object record(nb::handle type, Fields... fields) {
    auto* its_type = reinterpret_cast<PyTypeObject*>(type.ptr());
    nb::object made = checked(its_type->tp_alloc(its_type, sizeof...(fields)));
    Py_ssize_t at = 0;
    (PyTuple_SET_ITEM(made.ptr(), at++, nb::handle(fields).inc_ref().ptr()), ...);
    return made;
}

class WordReader {
public:
    // `settings` has the language's `tag`, its `inflections` and `statuses` as lists, its `writing` and its `edits`.
    WordReader(const OwningSpeller& speller, nb::dict part, nb::dict settings, nb::type_object reading,
               nb::type_object word)
        : arrays_(part),
          reading_(reading),
          word_(word),
          tag_(settings["tag"]),
          inflections_(nb::object(settings["inflections"])),
          statuses_(nb::object(settings["statuses"])),
          reader_(speller.speller, sections_of(part), writing_of(settings), edits_of(settings["edits"])) {
        for (nb::handle type : {reading, word})
            require(PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(type.ptr()), &PyTuple_Type), "records are tuples");
    }

    nb::list lookup(nb::handle string, bool with_guesses) const {
        const Text word = text_of(string);
        const Capitals capitals = reader_.speller.capitals(word);
        nb::list readings;
        std::vector<const Entry*> entries;
        const Hashes key = reader_.speller.hashes(word);
        reader_.each_listed(word, key, [&](const Entry& entry) { return entries.push_back(&entry), false; });
        std::ranges::stable_partition(entries, [&](auto* e) { return e->capitals == capitals && !(e->flags & AFFIX); });
        for (auto at = entries.begin(); at != entries.end(); ++at) {
            auto repeats = [&](const Entry* e) { return e->unit == (*at)->unit && e->inflection == (*at)->inflection; };
            if (std::none_of(entries.begin(), at, repeats)) readings.append(reading_of(string, {LISTED, *at}));
        }
        if (const Found found = entries.empty() && with_guesses ? reader_.read(word, key, true) : Found{}; found.entry)
            readings.append(reading_of(string, found));
        return readings;
    }

    bool lists_exactly(nb::handle string) const {
        return reader_.index.first(reader_.speller.hashes(text_of(string)), EXACT);
    }

    nb::list analyze(nb::handle string) {
        const Text text = text_of(string);
        nb::list words;
        WordFinder finder(reader_, text);
        finder.each([&](Span span) {
            const Text word = text.slice(span.begin, span.end);
            const bool own_case = !reader_.speller.letter(word[0]).capital || !finder.opens_sentence(span.begin);
            const u64 hashed = Recent::hash(word, own_case);
            Recent::Slot& slot = analyses_.slot(hashed);
            const nb::object known = slot.hashed == hashed ? slot.objects[0] : analysis_of(string, span, own_case);
            if (slot.hashed != hashed && word.length <= LONGEST_KEPT) slot = {hashed, {known}};
            auto field = [&](int number) { return nb::handle(PyTuple_GET_ITEM(known.ptr(), number)); };
            words.append(record(word_, field(0), nb::int_(span.begin), nb::int_(span.end), field(1), field(2), field(3),
                                tag_, field(4)));
        });
        return words;
    }

    nb::object terms(nb::handle string) {
        const Text text = text_of(string);
        std::vector<nb::object> all;
        all.reserve(std::min<size_t>(text.length / 3, 1 << 16));
        Pending batch[BATCH];
        size_t count = 0;
        WordFinder(reader_, text).each([&](Span span) {
            Pending& next = batch[count++];
            next.word = text.slice(span.begin, span.end), next.hashed = Recent::hash(next.word);
            __builtin_prefetch(&terms_.slot(next.hashed));
            if (count == BATCH) add_terms({batch, std::exchange(count, 0)}, all);
        });
        add_terms({batch, count}, all);
        nb::object list = checked(PyList_New(Py_ssize_t(all.size())));
        for (size_t at = 0; at < all.size(); ++at) PyList_SET_ITEM(list.ptr(), at, all[at].release().ptr());
        return list;
    }

    // The section `terms`, for a part that is being compiled.
    nb::bytes terms_of_units() const {
        std::string all;
        for (u32 unit = 0; unit < reader_.index.units.last; ++unit) all += Terms(reader_).of_unit(unit), all += '\n';
        return nb::bytes(all.data(), all.size());
    }

private:
    static constexpr size_t BATCH = 32, LONGEST_KEPT = 64;
    struct Pending {
        Text word;
        u64 hashed;
        Hashes key;
        std::optional<Found> found;
    };

    // A look-up is a chain of waits for memory. Each step is taken for all the new words, so that the waits overlap.
    // Case plays no part, so that a query in small letters finds what a text has in capitals.
    void add_terms(std::span<Pending> words, std::vector<nb::object>& all) {
        const Index& index = reader_.index;
        Pending* missing[BATCH];
        size_t count = 0;
        for (Pending& each : words) {
            const Recent::Slot& slot = terms_.slot(each.hashed);
            each.found.reset();
            if (slot.hashed != each.hashed) missing[count++] = &each;
            __builtin_prefetch(slot.objects[0].ptr(), 1), __builtin_prefetch(slot.objects[1].ptr(), 1);
        }
        const std::span fresh(missing, count);
        for (Pending* each : fresh)
            __builtin_prefetch(&index.bucket_of(each->key = reader_.speller.hashes(each->word)));
        for (Pending* each : fresh) __builtin_prefetch(&index.entries[index.bucket_of(each->key).first]);
        for (Pending* each : fresh)
            if ((each->found = reader_.read(each->word, each->key, false))->entry)
                index.prefetch_terms(*each->found->entry);
        for (Pending& each : words) {
            Recent::Slot& slot = terms_.slot(each.hashed);
            if (slot.hashed != each.hashed) {
                if (!each.found)  // another word of the batch has taken its slot
                    each.found = reader_.read(each.word, reader_.speller.hashes(each.word), false);
                slot = slot_of_terms(each.hashed, Terms(reader_).of_word(each.word, *each.found, spare_));
            }
            if (slot.objects[0] && PyTuple_CheckExact(slot.objects[0].ptr()))
                for (nb::handle term : nb::borrow<nb::tuple>(slot.objects[0])) all.push_back(nb::borrow(term));
            else
                for (const nb::object& term : slot.objects)
                    if (term) all.push_back(term);
        }
    }

    static Recent::Slot slot_of_terms(u64 hashed, std::string_view terms) {
        Recent::Slot slot{hashed, {}};
        const size_t count = std::ranges::count(terms, ' ');
        if (count > Recent::HELD) slot.objects[0] = checked(PyTuple_New(Py_ssize_t(count)));
        for (size_t number = 0, size; number < count; ++number, terms.remove_prefix(size + 1)) {
            nb::object term =
                checked(PyUnicode_DecodeLatin1(terms.data(), Py_ssize_t(size = terms.find(' ')), nullptr));
            if (count > Recent::HELD)
                PyTuple_SET_ITEM(slot.objects[0].ptr(), number, term.release().ptr());
            else
                slot.objects[number] = std::move(term);
        }
        return slot;
    }

    // The fields of a word that do not depend on where it is.
    nb::object analysis_of(nb::handle string, Span span, bool own_case) const {
        const nb::object spelled = checked(PyUnicode_Substring(string.ptr(), span.begin, span.end));
        const Text word = text_of(spelled);
        const Found found = reader_.read(word, reader_.speller.hashes(word), own_case);
        if (!found.entry) return nb::make_tuple(spelled, nb::none(), nb::none(), nb::none(), false);
        return nb::make_tuple(spelled, id_of(found), lemma_of(spelled, found), inflection_of(found), is_guess(found));
    }

    static Writing writing_of(const nb::dict& settings) {
        Writing writing{strings_of(settings["mutations"]), {}, nb::cast<bool>(settings["syllables"])};
        if (!settings["links"].is_none()) writing.links = strings_of(settings["links"]);
        return writing;
    }

    static std::vector<Edit> edits_of(nb::handle given) {
        std::vector<Edit> edits;
        for (nb::handle e : given)
            edits.push_back(
                {nb::cast<bool>(e[0]), string_of(e[1]), string_of(e[2]), nb::cast<u8>(e[3]), nb::cast<bool>(e[4])});
        return edits;
    }

    const Unit& unit_of(const Entry& entry) const { return reader_.index.units[entry.unit]; }
    static nb::object item(const nb::list& list, size_t at) {
        return at < list.size() ? nb::object(list[at]) : nb::none();
    }
    static bool is_guess(const Found& found) { return found.evidence != LISTED || found.entry->flags & GUESS; }

    nb::object id_of(const Found& found) const {
        return found.evidence == COMPOUND ? nb::none() : nb::object(nb::int_(unit_of(*found.entry).id));
    }

    nb::object inflection_of(const Found& found) const {
        return found.evidence == LISTED ? item(inflections_, found.entry->inflection) : nb::none();
    }

    // A compound's is its own start, and then its head's lemma.
    nb::object lemma_of(nb::handle word, const Found& found) const {
        const std::string_view text = reader_.index.headword(found.entry->unit);
        nb::object lemma = checked(PyUnicode_DecodeUTF8(text.data(), Py_ssize_t(text.size()), "replace"));
        if (found.evidence != COMPOUND) return lemma;
        const Text typed = text_of(word);
        size_t head = typed.length;
        while (head > 1 && reader_.speller.variant(typed.slice(0, head)).size() > found.parts.head) --head;
        if (typed[head - 1] != '-') lemma = lemma.attr("lower")();
        return checked(PyUnicode_Substring(word.ptr(), 0, head)) + lemma;
    }

    nb::object reading_of(nb::handle word, const Found& found) const {
        nb::list parts;
        for (const Entry* part : std::span(found.parts.entries, found.parts.count)) parts.append(unit_of(*part).id);
        const nb::object status =
            found.evidence == COMPOUND ? nb::none() : item(statuses_, unit_of(*found.entry).status);
        return record(reading_, id_of(found), lemma_of(word, found), inflection_of(found), tag_,
                      nb::bool_(is_guess(found)), nb::int_(found.evidence == LISTED ? found.entry->band : 0), status,
                      nb::tuple(parts));
    }

    nb::object arrays_, reading_, word_, tag_;
    nb::list inflections_, statuses_;
    const Reader reader_;
    Recent analyses_, terms_;
    std::string spare_;
};

}  // namespace
}  // namespace lexicode::dictionary

void lexicode::bind_dictionary(nb::module_& module) {
    using namespace dictionary;
    nb::class_<OwningSpeller>(module, "Speller")
        .def(nb::init<nb::dict, bool, nb::handle, nb::dict>())
        .def("exact",
             [](const OwningSpeller& own, nb::handle text) { return str_of(own.speller.exact(text_of(text))); })
        .def("variant",
             [](const OwningSpeller& own, nb::handle text) { return str_of(own.speller.variant(text_of(text))); })
        .def("hashes", &OwningSpeller::hashes)
        .def("learn_edits", &OwningSpeller::learn_edits);
    nb::class_<WordReader>(module, "WordReader")
        .def(nb::init<const OwningSpeller&, nb::dict, nb::dict, nb::type_object, nb::type_object>(),
             nb::keep_alive<1, 2>())
        .def("lookup", &WordReader::lookup)
        .def("lists_exactly", &WordReader::lists_exactly)
        .def("analyze", &WordReader::analyze)
        .def("terms", &WordReader::terms)
        .def("terms_of_units", &WordReader::terms_of_units);
}
