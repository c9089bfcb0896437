#include "encoder.hpp"

namespace lexicode {

Encoder::Encoder(const Table& table) : table_(table) {}

void Encoder::encode(const Text& text, const Options& options, Tokens& out) {
    passes_ = emitter_.passes = options.passes;
    emitter_.out = &out, emitter_.traces = options.trace, emitter_.context = Context(options.hint);
    const Rules& rules = table_.rules;
    for (size_t at = 0, stop, unjoined = out.count; at < text.length; at = stop) {
        stop = rules.passage ? passages_end(text, at) : block_end(text, at);
        if (stop - at > MAX_BLOCK) throw std::length_error("a line is too long");
        longest_ = std::max(longest_, stop - at);
        chunks_.cut(table_, text.slice(at, stop), passes_->scan);
        chunks_.composable ? encode_composed(text.slice(at, stop)) : encode_chunks();
        if (!rules.passage && stop < text.length && text[stop - 1] != '\n') continue;
        if (table_.settings.attach) attacher_.attach(table_, out, unjoined);
        if (rules.prefixes || rules.endings)
            out.count = unjoined + passes_->fold_margins(rules, &out.rows[unjoined], &out.modifiers[unjoined],
                                                         out.count - unjoined);
        unjoined = out.count;
    }
}

// Where lines are not cut into passages, no token or phrase crosses the end of a run of line feeds, or ". ".
size_t Encoder::block_end(const Text& text, size_t at) const {
    if (text.length - at < 2 * BLOCK) return text.length;
    return text.visit([&](auto* data) {
        size_t i = at + BLOCK;
        while (i < text.length && !(data[i - 1] == '\n' ? data[i] != '\n' : data[i - 1] == '.' && data[i] == ' ')) ++i;
        return i;
    });
}

// As many whole lines as are too short to be cut, or else one passage.
size_t Encoder::passages_end(const Text& text, size_t at) const {
    const size_t shortest = at + table_.rules.passage, longest = std::min(at + MAX_PASSAGE, text.length);
    if (text.length <= shortest) return text.length;
    return text.visit([&](auto* data) {
        auto ends_line = [&](size_t i) { return data[i - 1] == '\n' && data[i] != '\n'; };
        for (size_t i = shortest; i > at; --i)
            if (ends_line(i)) return i;
        size_t i = shortest;
        while (i < longest && !ends_line(i) && !(data[i - 1] == ',' && data[i] == ' ')) ++i;
        return i;
    });
}

void Encoder::encode_chunks() {
    const bool has_path = table_.rules.switch_cost;
    const u32 expected = has_path ? by_path_.expected(emitter_.context.hint) : NEUTRAL;
    cache_.trim();
    Item* items = words_.look_up(*passes_, expected);
    phrases_.join(items, *passes_, expected);
    emitter_.out->reserve((chunks_.text.length << (table_.settings.markers != 0)) + SPARE);
    has_path ? by_path_.emit(items, expected, *passes_) : by_last_word_.emit(items, *passes_);
}

[[gnu::noinline]] void Encoder::encode_composed(const Text& text) {
    u32* composed = composed_.reserve(text.length);
    u32* origins = origins_.reserve(text.length + 1);
    u32 count = 0;
    text.visit([&](auto* data) {
        for (u32 i = 0; i < text.length; ++i) {
            u32 whole = count && chunks_.kinds[i] & MARK ? compose(table_, composed[count - 1], data[i]) : 0;
            if (whole)
                composed[count - 1] = whole;
            else
                origins[count] = i, composed[count++] = data[i];
        }
    });
    origins[count] = u32(text.length);
    if (count == text.length) return encode_chunks();

    Tokens* out = std::exchange(emitter_.out, &drafts_);
    drafts_.count = 0;
    chunks_.cut(table_, {composed, count}, passes_->scan);
    encode_chunks();
    emitter_.out = out;
    restore(text, count);
}

// Marks each draft that was written decomposed. One that was partly so is cut as it is.
void Encoder::restore(const Text& text, u32 composed_length) {
    Tokens& out = *emitter_.out;
    out.reserve(drafts_.count + 2 * text.length + SPARE);
    for (u32 token = 0, at = 0, stop; token < drafts_.count; ++token, at = stop) {
        const u32 traced = drafts_.rows[token], row = traced & ROW_MASK;
        const u64 packed = drafts_.modifiers[token];
        const Form* form = table_.form(row, u32(packed));
        u32 spelled[MAX_TOKEN];
        stop = std::min(composed_length, at + spell_token(table_, row, packed, form, spelled));
        const Text source = text.slice(origins_[at], origins_[stop]);
        if (source.length == stop - at)
            out.push(traced, packed);
        else if (source.equals(spelled, spell_token(table_, row, packed | DECOMPOSED, form, spelled)))
            out.push(traced, packed | DECOMPOSED);
        else
            emitter_.cut_alone(source.slice(packed & SPACE, source.length), packed & SPACE, traced & ~ROW_MASK);
    }
}

}  // namespace lexicode
