package io.muster.runtime.data;

/**
 * The two loops that a layout's {@linkplain Layout#table table} drives, between arrays. They are
 * the hot path of short runs, so each type has its own, with nothing in it but the move.
 */
final class TableLoops {
  private TableLoops() {}

  /** Sets {@code run[at + n] = spread[origin + table[slot + n]]} for each n. */
  static void gather(
      ElementType type,
      Object spread,
      int origin,
      int[] table,
      int slot,
      Object run,
      int at,
      int count) {
    switch (type) {
      case DOUBLE -> {
        for (int n = 0; n < count; n++) {
          ((double[]) run)[at + n] = ((double[]) spread)[origin + table[slot + n]];
        }
      }
      case FLOAT -> {
        for (int n = 0; n < count; n++) {
          ((float[]) run)[at + n] = ((float[]) spread)[origin + table[slot + n]];
        }
      }
      case LONG -> {
        for (int n = 0; n < count; n++) {
          ((long[]) run)[at + n] = ((long[]) spread)[origin + table[slot + n]];
        }
      }
      case INT -> {
        for (int n = 0; n < count; n++) {
          ((int[]) run)[at + n] = ((int[]) spread)[origin + table[slot + n]];
        }
      }
      case SHORT -> {
        for (int n = 0; n < count; n++) {
          ((short[]) run)[at + n] = ((short[]) spread)[origin + table[slot + n]];
        }
      }
      case CHAR -> {
        for (int n = 0; n < count; n++) {
          ((char[]) run)[at + n] = ((char[]) spread)[origin + table[slot + n]];
        }
      }
      case BYTE, OBJECT -> {
        for (int n = 0; n < count; n++) {
          ((byte[]) run)[at + n] = ((byte[]) spread)[origin + table[slot + n]];
        }
      }
      case BOOLEAN -> {
        for (int n = 0; n < count; n++) {
          ((boolean[]) run)[at + n] = ((boolean[]) spread)[origin + table[slot + n]];
        }
      }
    }
  }

  /** Does the reverse of {@link #gather}. */
  static void scatter(
      ElementType type,
      Object spread,
      int origin,
      int[] table,
      int slot,
      Object run,
      int at,
      int count) {
    switch (type) {
      case DOUBLE -> {
        for (int n = 0; n < count; n++) {
          ((double[]) spread)[origin + table[slot + n]] = ((double[]) run)[at + n];
        }
      }
      case FLOAT -> {
        for (int n = 0; n < count; n++) {
          ((float[]) spread)[origin + table[slot + n]] = ((float[]) run)[at + n];
        }
      }
      case LONG -> {
        for (int n = 0; n < count; n++) {
          ((long[]) spread)[origin + table[slot + n]] = ((long[]) run)[at + n];
        }
      }
      case INT -> {
        for (int n = 0; n < count; n++) {
          ((int[]) spread)[origin + table[slot + n]] = ((int[]) run)[at + n];
        }
      }
      case SHORT -> {
        for (int n = 0; n < count; n++) {
          ((short[]) spread)[origin + table[slot + n]] = ((short[]) run)[at + n];
        }
      }
      case CHAR -> {
        for (int n = 0; n < count; n++) {
          ((char[]) spread)[origin + table[slot + n]] = ((char[]) run)[at + n];
        }
      }
      case BYTE, OBJECT -> {
        for (int n = 0; n < count; n++) {
          ((byte[]) spread)[origin + table[slot + n]] = ((byte[]) run)[at + n];
        }
      }
      case BOOLEAN -> {
        for (int n = 0; n < count; n++) {
          ((boolean[]) spread)[origin + table[slot + n]] = ((boolean[]) run)[at + n];
        }
      }
    }
  }
}
