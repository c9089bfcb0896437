// The dictionary's Python bindings. Every call holds the GIL, which is what lets threads share the caches.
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
        for (size_t i = 0; i < texts.count; ++i, out += 5) {
            const Letters text = decoded(texts[i]);
            const Hashes hashed = speller.hashes(as_text(text));
            std::memcpy(out, &hashed, sizeof hashed), out[4] = speller.capitals(as_text(text));
        }
    }

    nb::list learn_edits(nb::dict part, nb::handle given, Vector<const u32> units, bool lists_few_forms) const {
        const Texts texts(given);
        require(units.size() == texts.count, "each text needs its unit");
        std::vector<String> keys;
        for (size_t i = 0; i < texts.count; ++i) keys.emplace_back(speller.variant(as_text(decoded(texts[i]))).view());
        const Index index(sections_of(part));
        const EditLearner learner(speller, index, std::move(keys), {units.data(), units.size()});
        nb::list learned;
        for (const auto& edits : {learner.of_forms(), lists_few_forms ? learner.of_headwords() : std::vector<Edit>()})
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
    template <class Make>
    nb::object of(const Text& word, bool tag, Make make) {
        u64 hashed = HASH_SEED + tag;
        word.visit([&](auto* text) {
            for (u32 c : std::span(text, word.length)) hashed = hash_in(hashed, c);
        });
        if (slots_.empty()) slots_.resize(1 << BITS);
        Slot& slot = slots_[hashed >> (64 - BITS)];
        if (slot.value && slot.hashed == hashed) return slot.value;
        nb::object made = make();
        if (word.length <= LONGEST) slot = {hashed, made};
        return made;
    }

private:
    static constexpr size_t BITS = 15, LONGEST = 64;
    struct Slot {
        u64 hashed;
        nb::object value;
    };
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
    WordReader(const OwningSpeller& speller, nb::dict part, nb::dict settings, nb::type_object reading, nb::type_object word)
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
        reader_.each_listed(word, [&](const Entry& entry) { return entries.push_back(&entry), false; });
        std::ranges::stable_partition(entries, [&](auto* e) { return e->capitals == capitals && !(e->flags & AFFIX); });
        for (auto at = entries.begin(); at != entries.end(); ++at) {
            auto repeats = [&](const Entry* e) { return e->unit == (*at)->unit && e->inflection == (*at)->inflection; };
            if (std::none_of(entries.begin(), at, repeats)) readings.append(reading_of(string, {LISTED, *at}));
        }
        if (const Found found = entries.empty() && with_guesses ? reader_.read(word, true) : Found{}; found.entry)
            readings.append(reading_of(string, found));
        return readings;
    }

    nb::list analyze(nb::handle string) {
        const Text text = text_of(string);
        nb::list words;
        WordFinder finder(reader_, text);
        finder.each([&](Span span) {
            const Text word = text.slice(span.begin, span.end);
            const bool own_case = !reader_.speller.letter(word[0]).capital || !finder.opens_sentence(span.begin);
            const nb::object known = analyses_.of(word, own_case, [&] {
                const nb::object spelled = checked(PyUnicode_Substring(string.ptr(), span.begin, span.end));
                const Found found = reader_.read(word, own_case);
                if (!found.entry) return nb::make_tuple(spelled, nb::none(), nb::none(), nb::none(), false);
                return nb::make_tuple(spelled, id_of(found), lemma_of(spelled, found), inflection_of(found), is_guess(found));
            });
            auto field = [&](int number) { return nb::handle(PyTuple_GET_ITEM(known.ptr(), number)); };
            words.append(record(word_, field(0), nb::int_(span.begin), nb::int_(span.end), field(1), field(2), field(3),
                                tag_, field(4)));
        });
        return words;
    }

    nb::list terms(nb::handle string) {
        const Text text = text_of(string);
        nb::list all;
        WordFinder(reader_, text).each([&](Span span) {
            const Text word = text.slice(span.begin, span.end);
            const nb::object own = terms_.of(word, false, [&] { return terms_of(word); });
            if (PyUnicode_Check(own.ptr())) return all.append(own);
            for (nb::handle term : nb::borrow<nb::tuple>(own)) all.append(term);
        });
        return all;
    }

private:
    static Writing writing_of(const nb::dict& settings) {
        Writing writing{strings_of(settings["mutations"]), {}, nb::cast<bool>(settings["syllables"])};
        if (!settings["links"].is_none()) writing.links = strings_of(settings["links"]);
        return writing;
    }

    static std::vector<Edit> edits_of(nb::handle given) {
        std::vector<Edit> edits;
        for (nb::handle e : given)
            edits.push_back({nb::cast<bool>(e[0]), string_of(e[1]), string_of(e[2]), nb::cast<u8>(e[3]), nb::cast<bool>(e[4])});
        return edits;
    }

    // One string, or a tuple of several.
    nb::object terms_of(const Text& word) const {
        nb::object first;
        std::optional<nb::list> several;
        Terms(reader_).of_word(word, [&](const std::string& term) {
            nb::object made = checked(PyUnicode_DecodeASCII(term.data(), Py_ssize_t(term.size()), nullptr));
            if (!first) return void(first = made);
            if (!several) several.emplace().append(first);
            several->append(made);
        });
        return several ? checked(PyList_AsTuple(several->ptr())) : first;
    }

    const Unit& unit_of(const Entry& entry) const { return reader_.index.units[entry.unit]; }
    static nb::object item(const nb::list& list, size_t at) { return at < list.size() ? nb::object(list[at]) : nb::none(); }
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
        if (text_of(word)[found.parts.head - 1] != '-') lemma = lemma.attr("lower")();
        return checked(PyUnicode_Substring(word.ptr(), 0, found.parts.head)) + lemma;
    }

    nb::object reading_of(nb::handle word, const Found& found) const {
        nb::list parts;
        for (const Entry* part : std::span(found.parts.entries, found.parts.count)) parts.append(unit_of(*part).id);
        const nb::object status = found.evidence == COMPOUND ? nb::none() : item(statuses_, unit_of(*found.entry).status);
        return record(reading_, id_of(found), lemma_of(word, found), inflection_of(found), tag_, nb::bool_(is_guess(found)),
                      nb::int_(found.evidence == LISTED ? found.entry->band : 0), status, nb::tuple(parts));
    }

    nb::object arrays_, reading_, word_, tag_;
    nb::list inflections_, statuses_;
    const Reader reader_;
    Recent analyses_, terms_;
};

}  // namespace
}  // namespace lexicode::dictionary

void lexicode::bind_dictionary(nb::module_& module) {
    using namespace dictionary;
    nb::class_<OwningSpeller>(module, "Speller")
        .def(nb::init<nb::dict, bool, nb::handle, nb::dict>())
        .def("exact", [](const OwningSpeller& own, nb::handle text) { return str_of(own.speller.exact(text_of(text))); })
        .def("variant", [](const OwningSpeller& own, nb::handle text) { return str_of(own.speller.variant(text_of(text))); })
        .def("hashes", &OwningSpeller::hashes)
        .def("learn_edits", &OwningSpeller::learn_edits);
    nb::class_<WordReader>(module, "WordReader")
        .def(nb::init<const OwningSpeller&, nb::dict, nb::dict, nb::type_object, nb::type_object>(), nb::keep_alive<1, 2>())
        .def("lookup", &WordReader::lookup)
        .def("analyze", &WordReader::analyze)
        .def("terms", &WordReader::terms);
}
