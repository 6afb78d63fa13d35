package io.muster.runtime.file;

import io.muster.SharedFiles.Dtype;
import io.muster.runtime.data.ElementType;
import java.util.Locale;

/** What each of NumPy's element types is made of. */
final class Dtypes {
  private Dtypes() {}

  /** Returns the type that has just the values of a Java type. */
  static Dtype of(ElementType type) {
    return switch (type) {
      case BOOLEAN -> Dtype.BOOL;
      case BYTE, OBJECT -> Dtype.INT8;
      case CHAR -> Dtype.UINT16;
      case SHORT -> Dtype.INT16;
      case INT -> Dtype.INT32;
      case LONG -> Dtype.INT64;
      case FLOAT -> Dtype.FLOAT32;
      case DOUBLE -> Dtype.FLOAT64;
    };
  }

  static int bytes(Dtype type) {
    return switch (type) {
      case BOOL, INT8, UINT8 -> 1;
      case INT16, UINT16, FLOAT16 -> 2;
      case INT32, UINT32, FLOAT32 -> 4;
      case INT64, UINT64, FLOAT64, COMPLEX64 -> 8;
      case COMPLEX128 -> 16;
    };
  }

  /** Returns NumPy's letter for the kind of number. */
  static char kind(Dtype type) {
    return switch (type) {
      case BOOL -> 'b';
      case INT8, INT16, INT32, INT64 -> 'i';
      case UINT8, UINT16, UINT32, UINT64 -> 'u';
      case FLOAT16, FLOAT32, FLOAT64 -> 'f';
      case COMPLEX64, COMPLEX128 -> 'c';
    };
  }

  /** Returns the name that a header gives it, without a byte order, such as {@code f8}. */
  static String code(Dtype type) {
    return String.valueOf(kind(type)) + bytes(type);
  }

  /** Returns the type of each half of a complex number, and any other type itself. */
  static Dtype component(Dtype type) {
    return type == Dtype.COMPLEX64
        ? Dtype.FLOAT32
        : type == Dtype.COMPLEX128 ? Dtype.FLOAT64 : type;
  }

  /** Returns how many elements of a slice make one of this type. */
  static int components(Dtype type) {
    return kind(type) == 'c' ? 2 : 1;
  }

  static String name(Dtype type) {
    return type.name().toLowerCase(Locale.ROOT);
  }
}
