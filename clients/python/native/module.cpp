// The Python bindings. Arrays are made through numpy's own API, which takes a tenth of the time of a generic exchange.
#include "bindings.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_25_API_VERSION
#define NPY_TARGET_VERSION NPY_1_25_API_VERSION
#include <numpy/arrayobject.h>
#include <structmember.h>

#include <optional>

#include "index.hpp"
#include "parallel.hpp"
#include "shards.hpp"

using namespace lexicode;

namespace {

// Shorter texts keep the GIL: taking it back would cost more than encoding them.
constexpr size_t GIL_FREE_LENGTH = 512, COPIED_LENGTH = 1 << 16;

template <class T>
constexpr int TYPE = sizeof(T) == 4 ? NPY_INT32 : NPY_INT64;

// An array over memory that `owner` keeps alive.
template <class T>
nb::object array_of(T* data, size_t count, nb::object owner) {
    npy_intp length = npy_intp(count);
    static PyArray_Descr* const type = PyArray_DescrFromType(TYPE<T>);
    Py_INCREF(type);
    nb::object array =
        checked(PyArray_NewFromDescr(&PyArray_Type, type, 1, &length, nullptr, data, NPY_ARRAY_CARRAY, nullptr));
    PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()), owner.release().ptr());
    return array;
}

template <class T>
bool is_flat(nb::handle object) {
    auto* array = reinterpret_cast<PyArrayObject*>(object.ptr());
    return PyArray_Check(array) && PyArray_NDIM(array) == 1 && PyArray_ISCARRAY_RO(array) && PyArray_ISSIGNED(array) &&
           PyArray_ITEMSIZE(array) == sizeof(T);
}

// The items of a flat array of exactly this type, in place.
template <class T>
std::span<T> items_of(nb::handle object, std::optional<size_t> count = {}) {
    auto* array = reinterpret_cast<PyArrayObject*>(object.ptr());
    if (!is_flat<T>(object) || (count && size_t(PyArray_DIM(array, 0)) != count))
        throw nb::type_error("the arrays must be flat, aligned, of one length, and int32 and int64");
    return {static_cast<T*>(PyArray_DATA(array)), size_t(PyArray_DIM(array, 0))};
}

// Memory for small arrays. Python's allocator is several times as quick as numpy's.
struct Storage {
    nb::object bytes;
    char* next;

    explicit Storage(size_t size)
        : bytes(checked(PyBytes_FromStringAndSize(nullptr, Py_ssize_t(size)))), next(PyBytes_AS_STRING(bytes.ptr())) {}

    template <class T>
    nb::object copy(const T* data, size_t count) {
        T* place = reinterpret_cast<T*>(std::exchange(next, next + count * sizeof(T)));
        std::copy_n(data, count, place);
        return array_of(place, count, bytes);
    }
};

template <class T>
nb::object adopted(Buffer<T>& buffer, size_t count) {
    T* data = buffer.release(count);
    return array_of(data, count, nb::capsule(data, [](void* memory) noexcept { std::free(memory); }));
}

// Makes instances of a class with __slots__ without running Python code, which would double the cost of a short text.
class EncodingMaker {
public:
    EncodingMaker(nb::type_object type, nb::object table) : type_(type), table_(table) {
        const char* names[] = {"ids", "modifiers", "_table"};
        for (size_t i = 0; i < 3; ++i) {
            nb::object slot = type.attr(names[i]);
            if (!Py_IS_TYPE(slot.ptr(), &PyMemberDescr_Type)) throw nb::type_error("the class needs __slots__");
            offsets_[i] = reinterpret_cast<PyMemberDescrObject*>(slot.ptr())->d_member->offset;
        }
    }

    nb::object operator()(nb::object ids, nb::object modifiers) const {
        nb::object made = checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type_.ptr()), 0));
        nb::handle values[] = {ids.release(), modifiers.release(), table_.inc_ref()};
        for (size_t i = 0; i < 3; ++i) slot(made, i) = values[i].ptr();
        return made;
    }

    // The arrays of an encoding of this table, or none for any other object.
    std::array<PyObject*, 2> arrays_of(nb::handle object) const {
        if (!object.type().is(type_) || slot(object, 2) != table_.ptr()) return {};
        return {slot(object, 0), slot(object, 1)};
    }

private:
    PyObject*& slot(nb::handle encoding, size_t number) const {
        return *reinterpret_cast<PyObject**>(reinterpret_cast<char*>(encoding.ptr()) + offsets_[number]);
    }

    nb::object type_, table_;
    Py_ssize_t offsets_[3];
};

class Codec {
public:
    Codec(nb::object table, nb::type_object encoding, u32 most_bits)
        : encoding_(encoding, table),
          sections_(checked(PyDict_Copy(nb::dict(table.attr("sections")).ptr()))),
          table_(Table::indexed(sections_of(nb::borrow<nb::dict>(sections_)))),
          passes_(widest_passes(most_bits)) {}

    u32 vector_bits() const { return passes_.bits; }

    nb::object encode(nb::handle string, u32 hint, bool trace) const {
        Text text = text_of(string);
        for (size_t line = 0; line < 3; ++line) __builtin_prefetch(static_cast<const u8*>(text.data) + 64 * line);
        static thread_local Tokens reused;
        Tokens own, &tokens = text.length <= COPIED_LENGTH ? reused : own;
        {
            std::optional<nb::gil_scoped_release> released;
            if (text.length >= GIL_FREE_LENGTH) released.emplace();
            tokens.count = 0, tokens.reserve(text.length / 3);
            encoders_.lend({hint, trace, &passes_}, [&](auto encode) { encode(text, tokens); });
        }
        if (&tokens == &own) return encoding_(adopted(own.rows, own.count), adopted(own.modifiers, own.count));
        Storage storage(tokens.count * (sizeof(u64) + sizeof(u32)));
        nb::object modifiers = storage.copy(tokens.modifiers.data(), tokens.count);
        return encoding_(storage.copy(tokens.rows.data(), tokens.count), std::move(modifiers));
    }

    nb::tuple encode_all(const nb::tuple& strings, u32 hint, size_t threads) const {
        std::vector<Text> texts;
        for (nb::handle string : strings) texts.push_back(text_of(string));
        Buffer<std::int64_t> bounds;
        bounds.reserve(texts.size() + 1)[0] = 0;
        Tokens tokens = [&] {
            nb::gil_scoped_release released;
            return lexicode::encode_all(encoders_, texts, {hint, false, &passes_}, std::max<size_t>(threads, 1),
                                        bounds.data() + 1);
        }();
        return nb::make_tuple(adopted(tokens.rows, tokens.count), adopted(tokens.modifiers, tokens.count),
                              adopted(bounds, texts.size() + 1));
    }

    // Returns the text and how many tokens were valid. `ends`, if not None, receives where each token ends.
    nb::tuple decode(nb::handle ids, nb::handle packed, nb::handle ends) const {
        const auto rows = items_of<u32>(ids);
        const auto modifiers = items_of<u64>(packed, rows.size());
        std::int64_t* written = ends.is_none() ? nullptr : items_of<std::int64_t>(ends, rows.size()).data();
        auto [text, valid] = decoded(rows, modifiers, written);
        return nb::make_tuple(text, valid);
    }

    // The text of an encoding of this table, or of two arrays as they are in one. None if there is more to do or say.
    nb::object decode_plainly(nb::handle ids, nb::handle packed) const {
        if (const auto arrays = encoding_.arrays_of(ids); packed.is_none() && arrays[0] && arrays[1])
            ids = arrays[0], packed = arrays[1];
        if (!is_flat<u32>(ids) || !is_flat<u64>(packed)) return nb::none();
        const auto rows = items_of<u32>(ids);
        const auto modifiers = items_of<u64>(packed);
        if (rows.size() != modifiers.size()) return nb::none();
        auto [text, valid] = decoded(rows, modifiers, nullptr);
        return valid == rows.size() ? text : nb::none();
    }

    // Where each chunk starts, with its space, and then the end.
    nb::object chunk_bounds(nb::handle string) const {
        Text text = text_of(string);
        if (text.length > Encoder::MAX_BLOCK) throw std::length_error("the text is too long");
        Chunks chunks{};
        chunks.cut(table_, text, passes_.scan);
        return Storage((chunks.count + 1) * sizeof(u32)).copy(chunks.starts, chunks.count + 1);
    }

private:
    std::pair<nb::object, size_t> decoded(std::span<u32> rows, std::span<u64> modifiers, std::int64_t* ends) const {
        std::pair<nb::object, size_t> result;
        decoders_.lend([&](Decoder& decoder) {
            std::optional<nb::gil_scoped_release> released;
            if (rows.size() >= GIL_FREE_LENGTH) released.emplace();
            auto [text, valid] = decoder.decode(rows.data(), modifiers.data(), rows.size(), ends);
            released.reset();
            result = {checked(PyUnicode_FromKindAndData(4, text.data(), Py_ssize_t(text.size()))), valid};
        });
        return result;
    }

    EncodingMaker encoding_;
    nb::object sections_;
    Table table_;
    mutable Encoders encoders_{table_};
    mutable Pool<Decoder> decoders_{table_};
    const Passes& passes_;
};

// `encode` with no hint, as a plain built-in method, which Python calls several times as quickly as one of nanobind's.
// It gives None in place of an error, and leaves it to the general call to say what is wrong.
PyObject* encode_plainly(PyObject* self, PyObject* text) {
    try {
        if (nb::inst_ready(self)) return nb::inst_ptr<Codec>(self)->encode(text, NEUTRAL, false).release().ptr();
    } catch (const std::exception&) {
    }
    Py_RETURN_NONE;
}
PyMethodDef PLAIN_METHODS[] = {{"encode_plainly", encode_plainly, METH_O, nullptr}, {}};
PyType_Slot CODEC_SLOTS[] = {{Py_tp_methods, PLAIN_METHODS}, {}};

void split_tokens(ModifierCodes& codes, nb::handle ids, nb::handle modifiers, u32 pages, nb::handle low,
                  nb::handle high) {
    const auto rows = items_of<u32>(ids);
    const u64* packed = items_of<u64>(modifiers, rows.size()).data();
    u16* lows = items_of<u16>(low, rows.size()).data();
    u32* highs = items_of<u32>(high, rows.size()).data();
    nb::gil_scoped_release released;
    codes.split(rows, packed, pages, lows, highs);
}

nb::dict index_of(const nb::dict& meaning) {
    Sections sections = sections_of(meaning);
    Index index = [&] {
        nb::gil_scoped_release released;
        return build_index(sections);
    }();
    nb::dict result;
    for (auto& [name, bytes] : index)
        result[name.c_str()] = nb::bytes(bytes.data(), bytes.size()), std::vector<u8>().swap(bytes);
    return result;
}

}  // namespace

NB_MODULE(_native, module) {
    if (_import_array() < 0) throw nb::python_error();
    nb::set_leak_warnings(false);  // a tokenizer may well outlive the interpreter's clean-up
    bind_texts(module), bind_dictionary(module);
    module.def("build_index", index_of).attr("LAYOUT") = LAYOUT;
    nb::class_<ModifierCodes>(module, "ModifierCodes")
        .def(nb::init<>())
        .def("__len__", [](const ModifierCodes& codes) { return codes.modifiers.size(); })
        .def("modifiers",
             [](const ModifierCodes& codes) {
                 return nb::bytes(codes.modifiers.data(), codes.modifiers.size() * sizeof(u64));
             })
        .def("split", split_tokens);
    nb::class_<Codec>(module, "Codec", nb::type_slots(CODEC_SLOTS))
        .def(nb::init<nb::object, nb::type_object, u32>())
        .def_prop_ro("vector_bits", &Codec::vector_bits)
        .def("encode", &Codec::encode)
        .def("encode_all", &Codec::encode_all)
        .def("decode", &Codec::decode, nb::arg(), nb::arg(), nb::arg().none())
        .def("decode_plainly", &Codec::decode_plainly, nb::arg().none(), nb::arg().none())
        .def("chunk_bounds", &Codec::chunk_bounds);
}
