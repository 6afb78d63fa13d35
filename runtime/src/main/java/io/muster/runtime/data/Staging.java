package io.muster.runtime.data;

/**
 * Small arrays through which a copy or a reduction passes its elements, piece by piece. They stay
 * in the processor's first cache, so the detour costs little. A thread keeps up to {@value #ARRAYS}
 * of {@value #ARRAY_BYTES} bytes for each element type. No user code may run while one is in use.
 */
final class Staging {
  private static final int ARRAYS = 3;
  private static final int ARRAY_BYTES = 8 << 10;

  /**
   * Holds only classes of the JDK, so that a thread of an embedding application does not keep
   * Muster's classes loaded.
   */
  private static final ThreadLocal<Object[]> OWN =
      ThreadLocal.withInitial(() -> new Object[ARRAYS * ElementType.values().length]);

  private Staging() {}

  static int length(ElementType type) {
    return type.elements(ARRAY_BYTES);
  }

  /** Returns one of this thread's arrays of a type, with any content. */
  static Object array(ElementType type, int number) {
    Object[] arrays = OWN.get();
    int slot = ARRAYS * type.ordinal() + number;
    if (arrays[slot] == null) {
      arrays[slot] = type.newArray(length(type));
    }
    return arrays[slot];
  }
}
