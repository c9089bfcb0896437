// What the Python bindings share: strings, arrays and columns of texts, read where they lie.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string_view>

#include "text.hpp"

namespace nb = nanobind;

namespace lexicode {

template <class T>
using Vector = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline nb::object checked(PyObject* made) {
    if (!made) throw nb::python_error();
    return nb::steal(made);
}

inline void require(bool holds, const char* problem) {
    if (!holds) throw std::invalid_argument(problem);
}

inline Text text_of(nb::handle string) {
    if (!PyUnicode_Check(string.ptr())) throw nb::type_error("text must be a str");
    Py_ssize_t length = PyUnicode_GetLength(string.ptr());  // also lays out a legacy string on Python 3.11
    if (length < 0) throw nb::python_error();
    return {PyUnicode_DATA(string.ptr()), size_t(length), u32(PyUnicode_KIND(string.ptr()))};
}

inline Sections sections_of(const nb::dict& arrays) {
    Sections sections;
    for (auto [name, array] : arrays) {
        auto bytes = nb::cast<Vector<const u8>>(array, false);
        sections[nb::cast<const char*>(name)] = {bytes.data(), bytes.size()};
    }
    return sections;
}

// lexicode/support/texts.py's `Texts`. A span is a text's start in the pool, with its size in the high half.
class Texts {
public:
    explicit Texts(nb::handle texts)
        : pool_(nb::cast<Vector<const u8>>(texts.attr("pool"))),
          spans_(nb::cast<Vector<const u64>>(texts.attr("spans"))),
          all_(reinterpret_cast<const char*>(pool_.data()), pool_.size()),
          count(spans_.size()) {}

    std::string_view operator[](size_t index) const { return all_.substr(u32(spans_(index)), spans_(index) >> 32); }

    // An array with an item, or `width` of them, for each text.
    template <class T>
    T* results(Vector<T>& array, size_t width = 1) const {
        require(array.size() == count * width, "the results do not match the texts");
        return array.data();
    }

private:
    Vector<const u8> pool_;
    Vector<const u64> spans_;
    std::string_view all_;

public:
    const size_t count;
};

void bind_texts(nb::module_& module);
void bind_dictionary(nb::module_& module);

}  // namespace lexicode
